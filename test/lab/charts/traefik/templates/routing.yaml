apiVersion: v1
kind: Service
metadata:
  name: traefik
  labels: {{ include "labels" . }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.spec.type }}
  {{- with .Values.service.spec.externalTrafficPolicy }}
  externalTrafficPolicy: {{ . }}
  {{- end }}
  selector: {{ include "labels" . }}
  ports:
    - { name: web, port: 80, targetPort: web }
    - { name: websecure, port: 443, targetPort: websecure }
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: {{ .Values.ingressClass.name | default "traefik" }}
  annotations:
    ingressclass.kubernetes.io/is-default-class: {{ quote .Values.ingressClass.isDefaultClass }}
spec:
  controller: traefik.io/ingress-controller
{{- if .Values.tlsStore.default.defaultCertificate.secretName }}
---
apiVersion: traefik.io/v1alpha1
kind: TLSStore
metadata:
  name: default
spec: {{ toJson .Values.tlsStore.default }}
{{- end }}
