apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: soft-serve
  labels:
    app.kubernetes.io/name: soft-serve
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.storage.className }}
  storageClassName: {{ toJson . }}
  {{- end }}
  resources:
    requests:
      storage: {{ toJson .Values.storage.size }}
