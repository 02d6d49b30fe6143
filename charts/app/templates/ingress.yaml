{{- with .Values.ingress }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ quote $.Release.Name }}
  labels:
    {{- include "app.labels" $ | nindent 4 }}
  annotations:
    cert-manager.io/cluster-issuer: {{ quote .issuer }}
    # Apple's devices refuse a certificate without "server auth".
    cert-manager.io/usages: digital signature,key encipherment,server auth
    {{- with .oidcIssuerPath }}
    pcloud/oidc-issuer: {{ quote . }}
    {{- end }}
    {{- if .lockSecret }}
    traefik.ingress.kubernetes.io/router.middlewares: {{ $.Release.Namespace }}-{{ include "app.lock" $ }}@kubernetescrd
    {{- end }}
spec:
  ingressClassName: {{ quote .className }}
  tls:
    - hosts: [{{ quote .host }}]
      secretName: {{ $.Release.Name }}--tls
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ quote $.Release.Name }}
                port:
                  name: {{ include "app.servicePort" $ }}
{{- end }}
