{{- with (.Values.ingress).lockSecret }}
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  name: {{ include "app.lock" $ }}
  labels:
    {{- include "app.labels" $ | nindent 4 }}
spec:
  basicAuth:
    secret: {{ quote . }}
    removeHeader: true
{{- end }}
