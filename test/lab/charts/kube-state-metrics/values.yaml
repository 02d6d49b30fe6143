collectors: [configmaps, cronjobs, nodes, pods, secrets]
customResourceState:
  enabled: false
  config: {}
rbac:
  extraRules: []
resources: {}
