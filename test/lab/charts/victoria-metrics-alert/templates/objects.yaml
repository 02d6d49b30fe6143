apiVersion: apps/v1
kind: Deployment
metadata:
  name: victoria-metrics-alert-server
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: victoria-metrics-alert-server }
  template:
    metadata:
      labels: { app.kubernetes.io/name: victoria-metrics-alert-server }
    spec:
      securityContext: {{ omit .Values.server.podSecurityContext "enabled" | toJson }}
      containers:
        - name: main
          image: victoriametrics/vmalert:{{ .Chart.AppVersion }}
          ports: [{ containerPort: 8880 }]
          securityContext: {{ omit .Values.server.securityContext "enabled" | toJson }}
          resources: {{ toJson .Values.server.resources }}
---
apiVersion: v1
kind: Service
metadata:
  name: victoria-metrics-alert-server
spec:
  selector: { app.kubernetes.io/name: victoria-metrics-alert-server }
  ports: [{ port: 8880, targetPort: 8880 }]
{{- if .Values.alertmanager.enabled }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: victoria-metrics-alert-alertmanager
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: victoria-metrics-alert-alertmanager }
  template:
    metadata:
      labels: { app.kubernetes.io/name: victoria-metrics-alert-alertmanager }
    spec:
      securityContext: {{ omit .Values.alertmanager.podSecurityContext "enabled" | toJson }}
      containers:
        - name: main
          image: prom/alertmanager:v0.34.0
          ports: [{ containerPort: 9093 }]
          securityContext: {{ omit .Values.alertmanager.securityContext "enabled" | toJson }}
          resources: {{ toJson .Values.alertmanager.resources }}
          volumeMounts: {{ toJson .Values.alertmanager.extraVolumeMounts }}
      volumes: {{ toJson .Values.alertmanager.extraVolumes }}
---
apiVersion: v1
kind: Service
metadata:
  name: victoria-metrics-alert-alertmanager
spec:
  selector: { app.kubernetes.io/name: victoria-metrics-alert-alertmanager }
  ports: [{ port: 9093, targetPort: 9093 }]
{{- end }}
