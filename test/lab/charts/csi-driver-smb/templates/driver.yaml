apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  name: smb.csi.k8s.io
spec:
  attachRequired: false
  podInfoOnMount: true
{{- range $kind, $name := dict "DaemonSet" "csi-smb-node" "Deployment" "csi-smb-controller" }}
---
apiVersion: apps/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
spec:
  selector:
    matchLabels: { app: {{ $name }} }
  template:
    metadata:
      labels: { app: {{ $name }} }
    spec:
      hostNetwork: true
      priorityClassName: system-cluster-critical
      containers:
        - name: smb
          image: registry.k8s.io/sig-storage/smbplugin:v{{ $.Chart.AppVersion }}
          securityContext: { privileged: true }
{{- end }}
