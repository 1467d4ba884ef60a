{{- if and (.Values.dashboard).enabled .Values.monitoring.enabled (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1") }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "celld-state.dashboard.metadata" . | nindent 2 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "celld-state.dashboard.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: http
      authorization:
        credentials: {name: {{ include "celld-state.dashboard.secret" . }}, key: token}
      # Otherwise `namespace` would be the dashboard's, not the fleet's.
      honorLabels: true
      # A scrape waits for a poll, which is slow while nodes or the API server hang.
      interval: 30s
      scrapeTimeout: 30s
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "celld-state.dashboard.metadata" . | nindent 2 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- .Files.Get "files/dashboard-alerts.yaml" | nindent 2 }}
{{- end }}
