apiVersion: v1
kind: Service
metadata:
  name: metallb-webhook-service
spec:
  selector: {{ include "labels" "controller" }}
  ports:
    - { port: 443, targetPort: 9443 }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: metallb-webhook-configuration
webhooks:
  {{- range list "ipaddresspool" "l2advertisement" }}
  - name: {{ . }}validationwebhook.metallb.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: {{ $.Values.crds.validationFailurePolicy }}
    clientConfig:
      service:
        name: metallb-webhook-service
        namespace: {{ $.Release.Namespace }}
        path: /validate-metallb-io-v1beta1-{{ . }}
    rules:
      - { apiGroups: [metallb.io], apiVersions: [v1beta1], operations: [CREATE, UPDATE], resources: [{{ . }}s] }
  {{- end }}
