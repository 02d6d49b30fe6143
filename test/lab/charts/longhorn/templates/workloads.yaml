{{- $version := .Chart.AppVersion }}
{{- $manager := print "docker.io/longhornio/longhorn-manager:" $version }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: longhorn-service-account
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: longhorn-manager
spec:
  selector:
    matchLabels: { app: longhorn-manager }
  updateStrategy:
    rollingUpdate: { maxUnavailable: 100% }
  template:
    metadata:
      labels: { app: longhorn-manager }
    spec:
      serviceAccountName: longhorn-service-account
      containers:
        - name: longhorn-manager
          image: {{ $manager }}
          command:
            - longhorn-manager
            - daemon
            - --engine-image
            - docker.io/longhornio/longhorn-engine:{{ $version }}
            - --instance-manager-image
            - docker.io/longhornio/longhorn-instance-manager:{{ $version }}
          securityContext: { privileged: true }
          ports:
            - { name: admission-wh, containerPort: 9502 }
          readinessProbe:
            httpGet: { path: /v1/healthz, port: 9502, scheme: HTTPS }
        - name: pre-pull-share-manager-image
          image: docker.io/longhornio/longhorn-share-manager:{{ $version }}
---
apiVersion: v1
kind: Service
metadata:
  name: longhorn-admission-webhook
spec:
  selector: { longhorn.io/admission-webhook: longhorn-admission-webhook }
  ports:
    - { name: admission-webhook, port: 9502, targetPort: admission-wh }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: longhorn-driver-deployer
spec:
  selector:
    matchLabels: { app: longhorn-driver-deployer }
  template:
    metadata:
      labels: { app: longhorn-driver-deployer }
    spec:
      serviceAccountName: longhorn-service-account
      initContainers:
        - { name: wait-longhorn-manager, image: {{ quote $manager }} }
      containers:
        - name: longhorn-driver-deployer
          image: {{ $manager }}
          command: [longhorn-manager, deploy-driver, --manager-image, {{ quote $manager }}]
          env:
            - { name: CSI_ATTACHER_IMAGE, value: "docker.io/longhornio/csi-attacher:v4.12.0" }
            - { name: CSI_PROVISIONER_IMAGE, value: "docker.io/longhornio/csi-provisioner:v5.3.0" }
            - { name: CSI_RESIZER_IMAGE, value: "docker.io/longhornio/csi-resizer:v2.2.1" }
            - { name: CSI_SNAPSHOTTER_IMAGE, value: "docker.io/longhornio/csi-snapshotter:v8.6.0" }
            - { name: CSI_NODE_DRIVER_REGISTRAR_IMAGE, value: "docker.io/longhornio/csi-node-driver-registrar:v2.17.0" }
            - { name: CSI_LIVENESS_PROBE_IMAGE, value: "docker.io/longhornio/livenessprobe:v2.19.0" }
            {{- range $name, $value := .Values.csi }}
            {{- if and $value (hasSuffix "ReplicaCount" $name) }}
            - { name: CSI_{{ snakecase $name | upper }}, value: {{ quote $value }} }
            {{- end }}
            {{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: longhorn-ui
spec:
  replicas: {{ .Values.longhornUI.replicas }}
  selector:
    matchLabels: { app: longhorn-ui }
  template:
    metadata:
      labels: { app: longhorn-ui }
    spec:
      containers:
        - name: longhorn-ui
          image: docker.io/longhornio/longhorn-ui:{{ $version }}
          ports:
            - { name: http, containerPort: 8000 }
---
apiVersion: v1
kind: Service
metadata:
  name: longhorn-frontend
spec:
  selector: { app: longhorn-ui }
  ports:
    - { name: http, port: 80, targetPort: http }
