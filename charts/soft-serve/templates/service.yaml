# k3s's ServiceLB would take port 22 on every node, locking the owner out. It skips a Service that has a
# class. For one that has none, the label and the annotation keep its pods from ever running.
apiVersion: v1
kind: Service
metadata:
  name: soft-serve
  labels:
    app.kubernetes.io/name: soft-serve
    # No node is in this pool. k3s honours pools only once some node has the `enablelb` label.
    svccontroller.k3s.cattle.io/lbpool: pcloud-none
  annotations:
    metallb.io/loadBalancerIPs: {{ toJson .Values.address }}
    # The API server refuses a pod whose priority class does not exist.
    svccontroller.k3s.cattle.io/priorityclassname: pcloud-never-on-a-node
spec:
  type: LoadBalancer
  {{- with .Values.loadBalancerClass }}
  loadBalancerClass: {{ toJson . }}
  {{- end }}
  {{- with .Values.sourceRanges }}
  loadBalancerSourceRanges: {{ toJson . }}
  {{- end }}
  allocateLoadBalancerNodePorts: false
  selector:
    app.kubernetes.io/name: soft-serve
  ports:
    - name: ssh
      port: 22
      targetPort: ssh
