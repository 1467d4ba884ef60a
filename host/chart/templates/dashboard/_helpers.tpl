{{- define "celld-state.dashboard.name" -}}
{{ include "celld-state.name" . | trunc 53 | trimSuffix "-" }}-dashboard
{{- end }}

{{/* Another name than the webhook's, whose Service and budget must not select these Pods. */}}
{{- define "celld-state.dashboard.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}-dashboard
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "celld-state.dashboard.metadata" -}}
name: {{ include "celld-state.dashboard.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "celld-state.labels" . | nindent 2 }}
{{- end }}

{{- define "celld-state.dashboard.secret" -}}
{{ .Values.dashboard.existingSecret | default (include "celld-state.dashboard.name" .) }}
{{- end }}
