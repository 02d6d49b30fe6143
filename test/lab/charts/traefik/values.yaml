global:
  checkNewVersion: true
  sendAnonymousUsage: false
deployment:
  replicas: 1
readinessProbe: { initialDelaySeconds: 2, periodSeconds: 10, failureThreshold: 1 }
ingressClass:
  name: ""
  isDefaultClass: true
service:
  annotations: {}
  spec:
    type: LoadBalancer
    externalTrafficPolicy: null
ports:
  web:
    allowACMEByPass: false
    http:
      redirections:
        entryPoint: { to: null, scheme: null, permanent: null }
  websecure:
    transport:
      respondingTimeouts: { readTimeout: null }
tlsStore:
  default:
    defaultCertificate: { secretName: null }
log:
  level: INFO
accessLog:
  enabled: false
additionalArguments: []
