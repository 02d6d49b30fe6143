# Like the real one, it needs cert-manager to work, and passes only the baseline level of Pod Security.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ .Chart.Name }}-selfsign
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ .Chart.Name }}-webhook-tls
spec:
  secretName: {{ .Chart.Name }}-webhook-tls
  issuerRef: { name: {{ .Chart.Name }}-selfsign }
  dnsNames: [{{ .Chart.Name }}.{{ .Release.Namespace }}.svc]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Chart.Name }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels: { app.kubernetes.io/name: {{ .Chart.Name }} }
  template:
    metadata:
      labels: { app.kubernetes.io/name: {{ .Chart.Name }} }
    spec:
      containers:
        - name: {{ .Chart.Name }}
          image: ghcr.io/sintef/cert-manager-webhook-gandi:{{ .Chart.AppVersion }}
          args: [--secure-port=8443, --v={{ .Values.logLevel }}]
          env: [{ name: GROUP_NAME, value: {{ quote .Values.groupName }} }]
          ports: [{ name: https, containerPort: 8443 }]
          volumeMounts: [{ name: certs, mountPath: /tls, readOnly: true }]
      volumes:
        - name: certs
          secret: { secretName: {{ .Chart.Name }}-webhook-tls }
