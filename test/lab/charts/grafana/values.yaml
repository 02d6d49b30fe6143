rbac:
  create: true
automountServiceAccountToken: true
testFramework:
  enabled: true
initChownData:
  enabled: true
deploymentStrategy:
  type: RollingUpdate
resources: {}
admin:
  existingSecret: ''
persistence:
  enabled: false
  size: 10Gi
  storageClassName: ''
  annotations: {}
grafana.ini: {}
datasources: {}
dashboardProviders: {}
dashboardsConfigMaps: {}
ingress:
  enabled: false
  ingressClassName: ''
  annotations: {}
  hosts: []
  tls: []
