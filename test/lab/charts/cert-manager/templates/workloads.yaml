{{- define "labels" -}}
{ app.kubernetes.io/instance: cert-manager, app.kubernetes.io/component: {{ . }} }
{{- end }}
{{- define "restricted" -}}
{ runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: { drop: [ALL] }, seccompProfile: { type: RuntimeDefault } }
{{- end }}
{{- range list "controller" "cainjector" "webhook" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ print "cert-manager-" . | trimSuffix "-controller" }}
  labels: {{ include "labels" . }}
spec:
  selector:
    matchLabels: {{ include "labels" . }}
  template:
    metadata:
      labels: {{ include "labels" . }}
    spec:
      containers:
        - name: cert-manager-{{ . }}
          image: quay.io/jetstack/cert-manager-{{ . }}:{{ $.Chart.AppVersion }}
          securityContext: {{ include "restricted" . }}
          {{- if eq . "controller" }}
          args: [--enable-certificate-owner-ref={{ $.Values.enableCertificateOwnerRef }}]
          {{- else if eq . "webhook" }}
          ports:
            - { name: https, containerPort: 10250 }
          readinessProbe:
            httpGet: { path: /healthz, port: 6080 }
            {{- toYaml $.Values.webhook.readinessProbe | nindent 12 }}
          {{- end }}
{{- end }}
{{- if .Values.startupapicheck.enabled }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: cert-manager-startupapicheck
  annotations:
    helm.sh/hook: post-install
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 4
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: cert-manager-startupapicheck
          image: quay.io/jetstack/cert-manager-startupapicheck:{{ .Chart.AppVersion }}
          securityContext: {{ include "restricted" . }}
{{- end }}
