{{- if include "celld-state.hasWebhook" . }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "celld-state.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  # A broken webhook must not hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "celld-state.selector" . | nindent 6 }}
{{- end }}
