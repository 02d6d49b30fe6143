{{- with .Values.public }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $.Release.Name }}--public
  labels:
    {{- include "app.labels" $ | nindent 4 }}
  annotations:
    metallb.io/loadBalancerIPs: {{ quote .address }}
spec:
  type: LoadBalancer
  allocateLoadBalancerNodePorts: false
  # The app sees each client's own address.
  externalTrafficPolicy: Local
  selector:
    {{- include "app.selector" $ | nindent 4 }}
  ports:
    {{- range .ports }}
    - name: {{ lower .protocol }}-{{ int .port }}
      protocol: {{ .protocol }}
      port: {{ int .port }}
      targetPort: {{ int .port }}
    {{- end }}
{{- end }}
