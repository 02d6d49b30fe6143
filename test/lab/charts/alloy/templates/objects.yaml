apiVersion: apps/v1
kind: {{ get (dict "daemonset" "DaemonSet" "deployment" "Deployment") .Values.controller.type }}
metadata:
  name: alloy
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: alloy }
  template:
    metadata:
      labels: { app.kubernetes.io/name: alloy }
    spec:
      securityContext: {{ toJson .Values.global.podSecurityContext }}
      containers:
        - name: main
          image: docker.io/grafana/alloy:{{ .Chart.AppVersion }}
          ports: [{ containerPort: 12345 }]
          securityContext: {{ toJson .Values.alloy.securityContext }}
          resources: {{ toJson .Values.alloy.resources }}
---
apiVersion: v1
kind: Service
metadata:
  name: alloy
spec:
  selector: { app.kubernetes.io/name: alloy }
  ports: [{ port: 12345, targetPort: 12345 }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: alloy
rules: {{ concat .Values.rbac.rules .Values.rbac.clusterRules | toJson }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: alloy
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: alloy }
subjects: [{ kind: ServiceAccount, name: alloy, namespace: {{ .Release.Namespace }} }]
