{{- range $name, $job := .Values.cronJobs }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ $.Release.Name }}--{{ $name }}
  labels:
    {{- include "app.labels" $ | nindent 4 }}
spec:
  schedule: {{ quote $job.schedule }}
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: 1
  jobTemplate:
    spec:
      backoffLimit: 3
      # A job that hangs must not hold back the next one for good.
      activeDeadlineSeconds: 21600
      template:
        metadata:
          labels:
            {{- include "app.labels" $ | nindent 12 }}
            app.kubernetes.io/component: job
        spec:
          restartPolicy: Never
          # A ReadWriteOnce volume is attached to one node at a time.
          affinity:
            podAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: kubernetes.io/hostname
                  labelSelector:
                    matchLabels:
                      {{- include "app.selector" $ | nindent 22 }}
          {{- include "app.pod" $ | nindent 10 }}
          containers:
            - name: {{ quote $name }}
              command: {{ include "app.words" $job.command }}
              {{- include "app.container" $ | nindent 14 }}
{{- end }}
