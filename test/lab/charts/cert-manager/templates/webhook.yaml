apiVersion: v1
kind: Service
metadata:
  name: cert-manager-webhook
spec:
  selector: {{ include "labels" "webhook" }}
  ports:
    - { name: https, port: 443, targetPort: https }
{{- range $kind, $resources := dict "Validating" "*/*" "Mutating" "certificaterequests" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $kind }}WebhookConfiguration
metadata:
  name: cert-manager-webhook
  annotations:
    cert-manager.io/inject-ca-from-secret: {{ $.Release.Namespace }}/cert-manager-webhook-ca
webhooks:
  - name: webhook.cert-manager.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 30
    clientConfig:
      service: { name: cert-manager-webhook, namespace: {{ $.Release.Namespace }} }
    rules:
      - { apiGroups: [cert-manager.io], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [{{ quote $resources }}] }
{{- end }}
