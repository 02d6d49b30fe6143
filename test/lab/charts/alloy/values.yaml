global:
  podSecurityContext: {}
crds:
  create: true
controller:
  type: daemonset
  minReadySeconds: 10
alloy:
  enableReporting: true
  configMap:
    content: ''
  securityContext: {}
  resources: {}
rbac:
  rules:
    - { apiGroups: [''], resources: [pods, pods/log, configmaps, secrets], verbs: [get, list, watch] }
  clusterRules:
    - { apiGroups: [''], resources: [nodes], verbs: [get, list, watch] }
