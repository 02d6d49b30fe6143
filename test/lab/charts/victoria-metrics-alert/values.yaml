serviceAccount:
  automountToken: true
server:
  probe: {}
  podSecurityContext: {}
  securityContext: {}
  resources: {}
  datasource:
    url: ''
  config:
    alerts:
      groups: []
alertmanager:
  enabled: false
  podSecurityContext: {}
  securityContext: {}
  resources: {}
  config: {}
  extraVolumes: []
  extraVolumeMounts: []
