{{- if include "celld-state.hasWebhook" . }}
apiVersion: v1
kind: Service
metadata:
  {{- include "celld-state.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "celld-state.selector" . | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: https}
{{- end }}
