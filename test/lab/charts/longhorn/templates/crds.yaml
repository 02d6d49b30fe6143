{{- range list "Backup" "BackupTarget" "BackupVolume" "EngineImage" "Node" "RecurringJob" "Replica" "Setting" "Snapshot" "Volume" }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ lower . }}s.longhorn.io
spec:
  group: longhorn.io
  scope: Namespaced
  names: { kind: {{ . }}, plural: {{ lower . }}s }
  versions:
    - name: v1beta2
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
{{- end }}
