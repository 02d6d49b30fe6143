crds:
  enabled: true
  validationFailurePolicy: Fail
frrk8s:
  enabled: true
controller:
  readinessProbe: { initialDelaySeconds: 10, periodSeconds: 10 }
speaker:
  ignoreExcludeLB: false
  readinessProbe: { initialDelaySeconds: 10, periodSeconds: 10 }
