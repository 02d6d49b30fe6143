{{- with .Values.files }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $.Release.Name }}--files
  labels:
    {{- include "app.labels" $ | nindent 4 }}
data:
  {{- range $path, $text := . }}
  {{ include "app.pathName" $path }}: {{ include "app.text" $text }}
  {{- end }}
{{- end }}
