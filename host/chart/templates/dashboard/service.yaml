{{- if (.Values.dashboard).enabled }}
apiVersion: v1
kind: Service
metadata:
  {{- include "celld-state.dashboard.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "celld-state.dashboard.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 8090, targetPort: http}
{{- end }}
