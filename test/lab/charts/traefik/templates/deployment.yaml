{{- define "labels" -}}
{ app.kubernetes.io/name: traefik, app.kubernetes.io/instance: {{ .Release.Name }}-{{ .Release.Namespace }} }
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: traefik
  labels: {{ include "labels" . }}
spec:
  replicas: {{ .Values.deployment.replicas }}
  selector:
    matchLabels: {{ include "labels" . }}
  template:
    metadata:
      labels: {{ include "labels" . }}
    spec:
      serviceAccountName: traefik
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: traefik
          image: docker.io/traefik:{{ .Chart.AppVersion }}
          args:
            - --entryPoints.traefik.address=:8080
            - --entryPoints.web.address=:8000
            - --entryPoints.web.allowACMEByPass={{ .Values.ports.web.allowACMEByPass }}
            - --entryPoints.websecure.address=:8443
            - --entryPoints.websecure.http.tls=true
            - --ping=true
            - --providers.kubernetescrd
            - --providers.kubernetesingress
            - --providers.kubernetesingress.allowEmptyServices=true
            - --providers.kubernetesingress.ingressendpoint.publishedservice={{ .Release.Namespace }}/traefik
            - --log.level={{ .Values.log.level }}
            - --accesslog={{ .Values.accessLog.enabled }}
            {{- range $name, $value := .Values.global }}
            - --global.{{ $name }}={{ $value }}
            {{- end }}
            {{- range $name, $value := .Values.ports.web.http.redirections.entryPoint }}
            {{- if not (kindIs "invalid" $value) }}
            - --entryPoints.web.http.redirections.entryPoint.{{ $name }}={{ toString $value | replace "websecure" ":443" }}
            {{- end }}
            {{- end }}
            {{- with .Values.ports.websecure.transport.respondingTimeouts.readTimeout }}
            - --entryPoints.websecure.transport.respondingTimeouts.readTimeout={{ . }}
            {{- end }}
            {{- range .Values.additionalArguments }}
            - {{ quote . }}
            {{- end }}
          ports:
            - { name: traefik, containerPort: 8080 }
            - { name: web, containerPort: 8000 }
            - { name: websecure, containerPort: 8443 }
          readinessProbe:
            httpGet: { path: /ping, port: 8080 }
            {{- toYaml .Values.readinessProbe | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
