{{/* What the app's pod and the pods of its jobs have in common. */}}
{{- define "app.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
{{- with .Values.imagePullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
securityContext:
  {{- with .Values.security.user }}
  runAsNonRoot: true
  runAsUser: {{ int64 . }}
  runAsGroup: {{ int64 . }}
  {{- end }}
  fsGroup: {{ .Values.security.user | default 1000 | int64 }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
volumes:
  {{- range $name, $volume := .Values.volumes }}
  - name: {{ quote $name }}
    persistentVolumeClaim:
      claimName: {{ $volume.claim | default (printf "%s--%s" $.Release.Name $name) | quote }}
  {{- end }}
  {{- range .Values.scratch }}
  - name: {{ include "app.pathName" . }}
    emptyDir: {}
  {{- end }}
  {{- if .Values.files }}
  - name: app--files
    configMap:
      name: {{ .Release.Name }}--files
  {{- end }}
  {{- range $path, $source := .Values.secretFiles }}
  - name: {{ include "app.pathName" $path }}
    secret:
      secretName: {{ quote $source.secret }}
      defaultMode: 288 # 0440
  {{- end }}
{{- end }}

{{/* What all containers have in common. */}}
{{- define "app.container" -}}
image: {{ quote .Values.image }}
securityContext:
  allowPrivilegeEscalation: {{ .Values.security.privilegeEscalation | default false }}
  readOnlyRootFilesystem: {{ not .Values.security.writableRoot }}
  capabilities:
    drop: [ALL]
    {{- with .Values.security.capabilities }}
    add: {{ toJson . }}
    {{- end }}
resources: {{ toJson .Values.resources }}
terminationMessagePolicy: FallbackToLogsOnError
env:
  {{- range $name, $value := .Values.variables }}
  - name: {{ quote $name }}
    value: {{ include "app.literal" $value }}
  {{- end }}
  {{- range $name, $source := .Values.secretVariables }}
  - name: {{ quote $name }}
    valueFrom:
      secretKeyRef:
        name: {{ quote $source.secret }}
        key: {{ quote $source.key }}
  {{- end }}
volumeMounts:
  {{- range $name, $volume := .Values.volumes }}
  - name: {{ quote $name }}
    mountPath: {{ include "app.text" $volume.path }}
  {{- end }}
  {{- range .Values.scratch }}
  - name: {{ include "app.pathName" . }}
    mountPath: {{ quote . }}
  {{- end }}
  {{- range $path, $_ := .Values.files }}
  - name: app--files
    mountPath: {{ quote $path }}
    subPath: {{ include "app.pathName" $path }}
    readOnly: true
  {{- end }}
  {{- range $path, $source := .Values.secretFiles }}
  - name: {{ include "app.pathName" $path }}
    mountPath: {{ quote $path }}
    subPath: {{ quote $source.key }}
    readOnly: true
  {{- end }}
{{- end }}

{{- define "app.check" -}}
{{- if .Values.health.command -}}
exec:
  command: {{ include "app.words" .Values.health.command }}
{{- else if .Values.health.path -}}
httpGet:
  path: {{ include "app.text" .Values.health.path }}
  port: {{ int .Values.port }}
{{- else -}}
tcpSocket:
  port: {{ int .Values.port }}
{{- end }}
timeoutSeconds: 5
{{- end }}
