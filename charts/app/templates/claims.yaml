{{- range $name, $volume := .Values.volumes }}
{{- if not $volume.claim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $.Release.Name }}--{{ $name }}
  labels:
    {{- include "app.labels" $ | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with $.Values.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ required (printf "volumes.%s needs a size or a claim" $name) $volume.size | quote }}
{{- end }}
{{- end }}
