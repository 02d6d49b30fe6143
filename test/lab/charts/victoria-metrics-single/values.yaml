server:
  probe: {}
  fullnameOverride: null
  mode: statefulSet
  retentionPeriod: null
  extraArgs: {}
  podSecurityContext: {}
  securityContext: {}
  resources: {}
  persistentVolume:
    size: 16Gi
    storageClassName: ''
  scrape:
    enabled: false
    config: {}
