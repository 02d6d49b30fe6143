apiVersion: v1
kind: Service
metadata:
  name: {{ quote .Release.Name }}
  labels:
    {{- include "app.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "app.selector" . | nindent 4 }}
  ports:
    - name: {{ include "app.servicePort" . }}
      port: {{ int .Values.port }}
      targetPort: {{ int .Values.port }}
