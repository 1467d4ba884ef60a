{{- define "celld-state.name" -}}
{{- if contains .Chart.Name .Release.Name -}}
{{ .Release.Name }}
{{- else -}}
{{ printf "%s-%s" .Release.Name .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end -}}
{{- end }}

{{- define "celld-state.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "celld-state.labels" -}}
{{ include "celld-state.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "celld-state.metadata" -}}
name: {{ include "celld-state.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "celld-state.labels" . | nindent 2 }}
{{- end }}

{{/* The name that the API server checks the certificate against. */}}
{{- define "celld-state.host" -}}
{{ include "celld-state.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{/* The certificate's Secret. Helm will not adopt the one that cert-manager leaves behind, so their names differ. */}}
{{- define "celld-state.secret" -}}
{{ (.Values.tls).existingSecret | default (printf "%s-%s" (include "celld-state.name" .) (ternary "issued" "tls" .Values.certManager.enabled)) }}
{{- end }}

{{/* Not empty when the chart makes the certificate. */}}
{{- define "celld-state.makesCertificate" -}}
{{ if not (or .Values.certManager.enabled (.Values.tls).existingSecret) }}true{{ end }}
{{- end }}

{{/* Not empty when reviews go to a secret path. */}}
{{- define "celld-state.hasSecretPath" -}}
{{ if or .Values.secretPath (include "celld-state.makesCertificate" .) }}true{{ end }}
{{- end }}

{{/* How the API server calls each of the webhooks. Takes `root`, `caBundle` and `secretPath`. */}}
{{- define "celld-state.call" -}}
admissionReviewVersions: [v1]
# An allowed removal reserves its fleet.
sideEffects: NoneOnDryRun
timeoutSeconds: {{ .root.Values.timeoutSeconds }}
clientConfig:
  service:
    name: {{ include "celld-state.name" .root }}
    namespace: {{ .root.Release.Namespace | quote }}
    path: /validate{{ with .secretPath }}/{{ . }}{{ end }}
  {{- with .caBundle }}
  caBundle: {{ . }}
  {{- end }}
{{- end }}

{{/* Where the webhooks that guard fleets apply, and what a failed call means there. */}}
{{- define "celld-state.scope" -}}
failurePolicy: {{ .Values.failurePolicy }}
namespaceSelector:
  matchLabels:
    {{- range $key, $value := .Values.namespaceLabels }}
    {{ $key | quote }}: {{ $value | quote }}
    {{- end }}
  matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values: [kube-system, {{ .Release.Namespace | quote }}]
{{- end }}

{{/* Selects the ConfigMap that `helm test` creates, and nothing else. */}}
{{- define "celld-state.testSelectors" -}}
namespaceSelector:
  matchLabels:
    kubernetes.io/metadata.name: {{ .Release.Namespace | quote }}
objectSelector:
  matchLabels:
    celld-state/test: {{ .Release.Name | quote }}
{{- end }}

{{/* Not empty unless the webhook is switched off. Values reused from an older release lack the switch. */}}
{{- define "celld-state.hasWebhook" -}}
{{ if ne (toString (.Values.webhook).enabled) "false" }}true{{ end }}
{{- end }}

{{/* What the webhook's and the dashboard's Pods have in common. */}}
{{- define "celld-state.pod" -}}
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
{{- with .Values.priorityClassName }}
priorityClassName: {{ . | quote }}
{{- end }}
{{- with .Values.imagePullSecrets }}
imagePullSecrets:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.nodeSelector }}
nodeSelector:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.tolerations }}
tolerations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "celld-state.container" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* Lets the Pods of `selector` reach celld-operator's. Takes `root`, `name` and `selector`. */}}
{{- define "celld-state.networkPolicies" -}}
{{- range .root.Values.networkPolicy.namespaces }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $.name }}
  namespace: {{ . | quote }}
  labels:
    {{- include "celld-state.labels" $.root | nindent 4 }}
spec:
  # The first policy that selects a Pod cuts off its other traffic. The operator's Pods have one already.
  podSelector:
    matchExpressions:
      - {key: celld.eric.dev/fleet-uid, operator: Exists}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: {{ $.root.Release.Namespace | quote }}
          podSelector:
            matchLabels:
              {{- $.selector | nindent 14 }}
      ports:
        - {protocol: TCP, port: 8081}
{{- end }}
{{- end }}
