apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Values.server.fullnameOverride }}
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: victoria-metrics-single }
  template:
    metadata:
      labels: { app.kubernetes.io/name: victoria-metrics-single }
    spec:
      securityContext: {{ omit .Values.server.podSecurityContext "enabled" | toJson }}
      containers:
        - name: main
          image: victoriametrics/victoria-metrics:{{ .Chart.AppVersion }}
          ports: [{ containerPort: 8428 }]
          securityContext: {{ omit .Values.server.securityContext "enabled" | toJson }}
          resources: {{ toJson .Values.server.resources }}
          volumeMounts: [{ name: server-volume, mountPath: /storage }]
  volumeClaimTemplates:
    - metadata: { name: server-volume }
      spec:
        accessModes: [ReadWriteOnce]
        storageClassName: {{ .Values.server.persistentVolume.storageClassName }}
        resources:
          requests: { storage: {{ .Values.server.persistentVolume.size }} }
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Values.server.fullnameOverride }}
spec:
  selector: { app.kubernetes.io/name: victoria-metrics-single }
  ports: [{ port: 8428, targetPort: 8428 }]
