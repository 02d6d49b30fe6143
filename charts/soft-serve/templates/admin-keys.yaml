# Kept out of the pod template, so that a new admin key restarts nothing.
apiVersion: v1
kind: ConfigMap
metadata:
  name: soft-serve
  labels:
    app.kubernetes.io/name: soft-serve
data:
  admin-keys: {{ join "\n" .Values.adminKeys | toJson }}
