apiVersion: apps/v1
kind: Deployment
metadata:
  name: soft-serve
  labels:
    app.kubernetes.io/name: soft-serve
spec:
  # One SQLite file, so never two pods.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: soft-serve
  template:
    metadata:
      labels:
        app.kubernetes.io/name: soft-serve
    spec:
      automountServiceAccountToken: false
      # Links to the Service `soft-serve` would be SOFT_SERVE_* variables, like the server's settings.
      enableServiceLinks: false
      # The image has no init process, so the pause container reaps orphaned git processes.
      shareProcessNamespace: true
      securityContext:
        runAsNonRoot: true
        # Never change the user: git refuses repos that another one owns.
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      initContainers:
        # A power cut in the middle of a push leaves a lock that would refuse every later one.
        - name: unlock
          command: [sh, -c, 'mkdir -p /soft-serve/repos && find /soft-serve/repos -type f -name "*.lock" -delete']
          {{- include "soft-serve.container" . | nindent 10 }}
        # The guards need their tables, so the database is made before the server first opens it.
        - name: migrate
          command: [soft, admin, migrate]
          {{- include "soft-serve.container" . | nindent 10 }}
            # Not given to the server, which would obey such a key even after it was revoked.
            - name: SOFT_SERVE_INITIAL_ADMIN_KEYS
              valueFrom:
                configMapKeyRef: { name: soft-serve, key: admin-keys }
      containers:
        - name: soft-serve
          {{- include "soft-serve.container" . | nindent 10 }}
            - name: SOFT_SERVE_DB_DATA_SOURCE
              value: "soft-serve.db?_pragma=busy_timeout(5000)&_pragma={{ urlquery "foreign_keys(1);" (.Files.Get "guards.sql" | trim) }}"
            - name: SOFT_SERVE_SSH_PUBLIC_URL
              value: {{ printf (contains ":" .Values.address | ternary "ssh://[%s]" "ssh://%s") .Values.address | toJson }}
            - { name: SOFT_SERVE_ANON_ACCESS, value: no-access }
            - { name: SOFT_SERVE_ALLOW_KEYLESS, value: 'false' }
            - { name: SOFT_SERVE_GIT_ENABLED, value: 'false' }
            - { name: SOFT_SERVE_HTTP_ENABLED, value: 'false' }
            - { name: SOFT_SERVE_LFS_ENABLED, value: 'false' }
            - { name: SOFT_SERVE_STATS_ENABLED, value: 'false' }
            # Any user may run `repo import`; this leaves it no protocol to clone with.
            - { name: GIT_ALLOW_PROTOCOL, value: none }
            - { name: GIT_CONFIG_COUNT, value: '4' }
            - { name: GIT_CONFIG_KEY_0, value: receive.denyNonFastForwards }
            - { name: GIT_CONFIG_VALUE_0, value: 'true' }
            - { name: GIT_CONFIG_KEY_1, value: receive.denyDeletes }
            - { name: GIT_CONFIG_VALUE_1, value: 'true' }
            # By default git syncs neither loose objects nor refs, so a power cut could undo a push.
            - { name: GIT_CONFIG_KEY_2, value: core.fsync }
            - { name: GIT_CONFIG_VALUE_2, value: 'objects,reference' }
            # The server's hooks only send webhooks and note the time, yet take most of each push.
            - { name: GIT_CONFIG_KEY_3, value: core.hooksPath }
            - { name: GIT_CONFIG_VALUE_3, value: /dev/null }
          ports:
            - name: ssh
              containerPort: 23231
          # The port opens once the database is ready.
          readinessProbe:
            tcpSocket:
              port: ssh
            periodSeconds: 1
            failureThreshold: 5
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: soft-serve
        - name: host-key
          secret:
            secretName: {{ toJson .Values.hostKeySecret }}
            defaultMode: 0440
            # Naming the key stops the pod if it is missing; the server would make up a new one.
            items:
              - { key: host-key, path: host-key }
        - name: git-wrapper
          configMap:
            name: soft-serve
            defaultMode: 0555
            items:
              - { key: git, path: git }
        - name: tmp
          emptyDir: {}
