apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: loki
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: loki }
  template:
    metadata:
      labels: { app.kubernetes.io/name: loki }
    spec:
      securityContext: { runAsNonRoot: true, runAsUser: 10001 }
      containers:
        - name: main
          image: docker.io/grafana/loki:{{ .Chart.AppVersion }}
          ports: [{ containerPort: 3100 }]
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] }, seccompProfile: { type: RuntimeDefault } }
          resources: {{ toJson .Values.singleBinary.resources }}
          volumeMounts: [{ name: storage, mountPath: /var/loki }]
  volumeClaimTemplates:
    - metadata: { name: storage }
      spec:
        accessModes: [ReadWriteOnce]
        storageClassName: {{ .Values.singleBinary.persistence.storageClass }}
        resources:
          requests: { storage: {{ .Values.singleBinary.persistence.size }} }
---
apiVersion: v1
kind: Service
metadata:
  name: loki
spec:
  selector: { app.kubernetes.io/name: loki }
  ports: [{ port: 3100, targetPort: 3100 }]
{{- if .Values.sidecar.rules.enabled }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: loki
rules: [{ apiGroups: [''], resources: [configmaps, secrets], verbs: [get, list, watch] }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: loki
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: loki }
subjects: [{ kind: ServiceAccount, name: loki, namespace: {{ .Release.Namespace }} }]
{{- end }}
