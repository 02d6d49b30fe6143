persistence:
  defaultClass: true
  defaultClassReplicaCount: 3
  reclaimPolicy: Delete
defaultSettings:
  allowRecurringJobWhileVolumeDetached: null
  concurrentAutomaticEngineUpgradePerNodeLimit: null
  defaultDataPath: null
  defaultReplicaCount: null
  deletingConfirmationFlag: null
  nodeDownPodDeletionPolicy: null
  nodeDrainPolicy: null
  storageMinimalAvailablePercentage: null
  storageReservedPercentageForDefaultDisk: null
  upgradeChecker: null
defaultBackupStore:
  backupTarget: null
  backupTargetCredentialSecret: null
  pollInterval: null
csi:
  kubeletRootDir: null
  attacherReplicaCount: null
  provisionerReplicaCount: null
  resizerReplicaCount: null
  snapshotterReplicaCount: null
longhornUI:
  replicas: 2
networkPolicies:
  enabled: false
  restrictInternalTraffic: true
preUpgradeChecker:
  jobEnabled: true
