deploymentMode: Monolithic
loki:
  auth_enabled: true
  analytics: {}
  commonConfig: {}
  storage:
    type: s3
  schemaConfig: {}
  limits_config: {}
  compactor: {}
singleBinary:
  replicas: 1
  resources: {}
  podDisruptionBudget:
    enabled: true
  persistence:
    size: 10Gi
    storageClass: null
    enableStatefulSetAutoDeletePVC: false
read:
  replicas: 3
write:
  replicas: 3
backend:
  replicas: 3
gateway:
  enabled: true
chunksCache:
  enabled: true
resultsCache:
  enabled: true
lokiCanary:
  enabled: true
test:
  enabled: true
sidecar:
  rules:
    enabled: true
