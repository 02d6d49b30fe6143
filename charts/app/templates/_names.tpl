{{- define "app.labels" -}}
app.kubernetes.io/name: {{ quote .Release.Name }}
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end }}

{{/* The component keeps the pods of jobs out of the Services. */}}
{{- define "app.selector" -}}
{{ include "app.labels" . }}
app.kubernetes.io/component: server
{{- end }}

{{/*
Traefik names things NAMESPACE-NAME, so app b-c of environment a would share a backend and a
middleware with app c of environment a-b. This suffix keeps them apart.
*/}}
{{- define "app.suffix" -}}
{{ printf "%s/%s" .Release.Namespace .Release.Name | sha256sum | trunc 10 }}
{{- end }}

{{- define "app.servicePort" -}}
main-{{ include "app.suffix" . }}
{{- end }}

{{- define "app.lock" -}}
{{ .Release.Name }}-lock-{{ include "app.suffix" . }}
{{- end }}

{{/* A name for a path that is valid for a volume and for a key of a ConfigMap. */}}
{{- define "app.pathName" -}}
path--{{ sha256sum . | trunc 10 }}
{{- end }}
