apiVersion: apps/v1
kind: Deployment
metadata:
  name: grafana
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: grafana }
  template:
    metadata:
      labels: { app.kubernetes.io/name: grafana }
    spec:
      securityContext: { runAsNonRoot: true, runAsUser: 472 }
      containers:
        - name: main
          image: docker.io/grafana/grafana:{{ .Chart.AppVersion }}
          ports: [{ containerPort: 3000 }]
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] }, seccompProfile: { type: RuntimeDefault } }
          resources: {{ toJson .Values.resources }}
          env:
            - name: GF_SECURITY_ADMIN_PASSWORD
              valueFrom:
                secretKeyRef: { name: {{ .Values.admin.existingSecret }}, key: admin-password }
          volumeMounts:
            - { name: storage, mountPath: /var/lib/grafana }
            {{- range $provider, $map := .Values.dashboardsConfigMaps }}
            - { name: {{ $map }}, mountPath: /dashboards/{{ $provider }} }
            {{- end }}
      volumes:
        - { name: storage, persistentVolumeClaim: { claimName: grafana } }
        {{- range .Values.dashboardsConfigMaps }}
        - { name: {{ . }}, configMap: { name: {{ . }} } }
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: grafana
spec:
  selector: { app.kubernetes.io/name: grafana }
  ports: [{ port: 80, targetPort: 3000 }]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: grafana
  annotations: {{ toJson .Values.persistence.annotations }}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: {{ .Values.persistence.storageClassName }}
  resources:
    requests: { storage: {{ .Values.persistence.size }} }
{{- if .Values.ingress.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: grafana
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  ingressClassName: {{ .Values.ingress.ingressClassName }}
  tls: {{ toJson .Values.ingress.tls }}
  rules:
    - host: {{ first .Values.ingress.hosts }}
      http:
        paths:
          - { path: /, pathType: Prefix, backend: { service: { name: grafana, port: { number: 80 } } } }
{{- end }}
