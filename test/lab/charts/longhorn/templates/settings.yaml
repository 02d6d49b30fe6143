apiVersion: v1
kind: ConfigMap
metadata:
  name: longhorn-default-setting
data:
  default-setting.yaml: |
    priority-class: longhorn-critical
    {{- range $name, $value := .Values.defaultSettings }}
    {{- if not (kindIs "invalid" $value) }}
    {{ kebabcase $name }}: {{ quote $value }}
    {{- end }}
    {{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: longhorn-storageclass
data:
  storageclass.yaml: |
    apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata:
      name: longhorn
      annotations:
        storageclass.kubernetes.io/is-default-class: {{ quote .Values.persistence.defaultClass }}
    provisioner: driver.longhorn.io
    reclaimPolicy: {{ .Values.persistence.reclaimPolicy }}
    allowVolumeExpansion: true
    parameters:
      numberOfReplicas: {{ quote .Values.persistence.defaultClassReplicaCount }}
      fsType: ext4
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: longhorn-default-resource
data:
  default-resource.yaml: |-
    {{- range $name, $value := .Values.defaultBackupStore }}
    {{- if not (kindIs "invalid" $value) }}
    {{ kebabcase $name }}: {{ $value }}
    {{- end }}
    {{- end }}
