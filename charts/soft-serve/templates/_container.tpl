{{/* What the containers share. It ends in `env`, so that a caller can add variables. */}}
{{- define "soft-serve.container" -}}
image: {{ toJson .Values.image }}
resources:
  requests:
    cpu: 20m
    memory: 64Mi
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
volumeMounts:
  - { name: data, mountPath: /soft-serve }
  - { name: host-key, mountPath: /etc/soft-serve, readOnly: true }
  # The first folder in the image's PATH.
  - { name: git-wrapper, mountPath: /usr/local/sbin, readOnly: true }
  - { name: tmp, mountPath: /tmp }
env:
  - { name: HOME, value: /tmp }
  - { name: SOFT_SERVE_DATA_PATH, value: /soft-serve }
  - { name: SOFT_SERVE_SSH_KEY_PATH, value: /etc/soft-serve/host-key }
{{- end }}
