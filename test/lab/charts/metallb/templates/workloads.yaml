{{- define "labels" -}}
{ app.kubernetes.io/name: metallb, app.kubernetes.io/instance: metallb, app.kubernetes.io/component: {{ . }} }
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: metallb-controller
  labels: {{ include "labels" "controller" }}
spec:
  selector:
    matchLabels: {{ include "labels" "controller" }}
  template:
    metadata:
      labels: {{ include "labels" "controller" }}
    spec:
      containers:
        - name: controller
          image: quay.io/metallb/controller:{{ .Chart.AppVersion }}
          env:
            - { name: METALLB_ML_SECRET_NAME, value: metallb-memberlist }
          ports:
            - { name: webhook-server, containerPort: 9443 }
          readinessProbe:
            httpGet: { path: /readyz, port: 17472 }
            {{- toYaml .Values.controller.readinessProbe | nindent 12 }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: metallb-speaker
  labels: {{ include "labels" "speaker" }}
spec:
  selector:
    matchLabels: {{ include "labels" "speaker" }}
  template:
    metadata:
      labels: {{ include "labels" "speaker" }}
    spec:
      hostNetwork: true
      volumes:
        - { name: memberlist, secret: { secretName: metallb-memberlist } }
      containers:
        - name: speaker
          image: quay.io/metallb/speaker:{{ .Chart.AppVersion }}
          {{- if .Values.speaker.ignoreExcludeLB }}
          args: [--ignore-exclude-lb]
          {{- end }}
          securityContext:
            capabilities: { add: [NET_RAW] }
          volumeMounts:
            - { name: memberlist, mountPath: /etc/ml_secret_key }
          readinessProbe:
            httpGet: { path: /readyz, port: 17472 }
            {{- toYaml .Values.speaker.readinessProbe | nindent 12 }}
