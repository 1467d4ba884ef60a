{{- if include "celld-state.hasWebhook" . }}
{{- include "celld-state.networkPolicies" (dict "root" . "name" (include "celld-state.name" .) "selector" (include "celld-state.selector" .)) }}
{{- end }}
