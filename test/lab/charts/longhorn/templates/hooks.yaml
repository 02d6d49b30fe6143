{{- $hooks := dict "post-upgrade" "post-upgrade" "uninstall" "pre-delete" }}
{{- if .Values.preUpgradeChecker.jobEnabled }}
{{- $_ := set $hooks "pre-upgrade" "pre-upgrade" }}
{{- end }}
{{- range $command, $hook := $hooks }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: longhorn-{{ $command }}
  annotations:
    helm.sh/hook: {{ $hook }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  activeDeadlineSeconds: 900
  backoffLimit: 1
  template:
    spec:
      restartPolicy: {{ eq $command "uninstall" | ternary "Never" "OnFailure" }}
      serviceAccountName: longhorn-service-account
      containers:
        - name: longhorn-{{ $command }}
          image: docker.io/longhornio/longhorn-manager:{{ $.Chart.AppVersion }}
          command: [longhorn-manager, {{ $command }}]
{{- end }}
