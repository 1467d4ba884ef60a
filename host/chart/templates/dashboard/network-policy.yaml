{{- if (.Values.dashboard).enabled }}
{{- include "celld-state.networkPolicies" (dict "root" . "name" (include "celld-state.dashboard.name" .) "selector" (include "celld-state.dashboard.selector" .)) }}
{{- end }}
