crds:
  enabled: false
  keep: true
enableCertificateOwnerRef: false
dns01RecursiveNameservers: ""
dns01RecursiveNameserversOnly: false
webhook:
  readinessProbe: { initialDelaySeconds: 5, periodSeconds: 5 }
startupapicheck:
  enabled: true
