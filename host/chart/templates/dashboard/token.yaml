{{- if and (.Values.dashboard).enabled (not (.Values.dashboard).existingSecret) }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "celld-state.dashboard.name" .)).data }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "celld-state.dashboard.metadata" . | nindent 2 }}
data:
  token: {{ ($kept).token | default (randAlphaNum 43 | b64enc) | quote }}
{{- end }}
