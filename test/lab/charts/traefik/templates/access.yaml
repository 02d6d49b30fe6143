apiVersion: v1
kind: ServiceAccount
metadata:
  name: traefik
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: traefik-{{ .Release.Namespace }}
rules:
  - apiGroups: ["", discovery.k8s.io, networking.k8s.io]
    resources: [configmaps, namespaces, nodes, pods, secrets, services, endpointslices, ingresses, ingressclasses]
    verbs: [get, list, watch]
  - { apiGroups: [traefik.io], resources: ["*"], verbs: [get, list, watch] }
  - { apiGroups: [networking.k8s.io], resources: [ingresses/status], verbs: [update] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: traefik-{{ .Release.Namespace }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: traefik-{{ .Release.Namespace }} }
subjects:
  - { kind: ServiceAccount, name: traefik, namespace: {{ .Release.Namespace }} }
