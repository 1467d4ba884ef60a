{{- if include "celld-state.hasWebhook" . }}
{{- /* The Secrets are in this file because each call of genCA makes a different authority. */}}
{{- $caBundle := "" }}
{{- $secretPath := .Values.secretPath }}
{{- if (.Values.tls).existingSecret }}
{{- if .Values.certManager.enabled }}
{{- fail "set tls.existingSecret or certManager.enabled, not both" }}
{{- end }}
{{- if not (or $secretPath .Values.clientCA) }}
{{- fail "tls.existingSecret needs secretPath, or any Pod could ask the webhook: make one with `openssl rand -hex 16`" }}
{{- end }}
{{- $caBundle = required "tls.existingSecret needs tls.caBundle, the PEM authority that issued it" .Values.tls.caBundle | b64enc }}
{{- else if (.Values.tls).caBundle }}
{{- fail "tls.caBundle needs tls.existingSecret" }}
{{- else if not .Values.certManager.enabled }}
{{- $data := (lookup "v1" "Secret" .Release.Namespace (include "celld-state.secret" .)).data }}
{{- if not $data }}
{{- $host := include "celld-state.host" . }}
{{- $ca := genCA "celld-state-ca" 3650 }}
{{- $leaf := genSignedCert "celld-state" nil (list $host) 3650 $ca }}
{{- $data = dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $leaf.Cert) "tls.key" (b64enc $leaf.Key) }}
{{- end }}
{{- $caBundle = required "the certificate's Secret has no ca.crt: delete it to get a new one" (get $data "ca.crt") }}
{{- /* Derived from the key, it is as secret as the key and lasts as long. */}}
{{- $secretPath = $secretPath | default (print "path " (get $data "tls.key") | sha256sum | trunc 32) }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "celld-state.secret" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "celld-state.labels" . | nindent 4 }}
type: kubernetes.io/tls
data:
  {{- toYaml $data | nindent 2 }}
---
{{- end }}
{{- if or $secretPath .Values.clientCA }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "celld-state.name" . }}-callers
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "celld-state.labels" . | nindent 4 }}
data:
  {{- with $secretPath }}
  path: {{ b64enc . | quote }}
  {{- end }}
  {{- with .Values.clientCA }}
  ca.crt: {{ b64enc . | quote }}
  {{- end }}
---
{{- end }}
{{- $call := include "celld-state.call" (dict "root" . "caBundle" $caBundle "secretPath" $secretPath) }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ include "celld-state.name" . }}
  labels:
    {{- include "celld-state.labels" . | nindent 4 }}
  annotations:
    # AKS would edit the namespaceSelectors, and Helm's next upgrade would conflict with that.
    admissions.enforcer/disabled: "true"
    {{- if .Values.certManager.enabled }}
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ include "celld-state.name" . }}
    {{- end }}
webhooks:
  # A Scale and an Eviction carry no labels, so an objectSelector here would skip them all.
  - name: fleets.admission.celld-state
    {{- $call | nindent 4 }}
    {{- include "celld-state.scope" . | nindent 4 }}
    rules:
      - apiGroups: [celld.eric.dev]
        apiVersions: [v1alpha1]
        operations: [UPDATE]
        resources: [celldfleets, celldfleets/scale]
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [statefulsets/scale, deployments/scale]
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods/eviction]
    # An expression that fails skips the webhook, and a Scale of zero has no `spec.replicas`.
    matchConditions:
      - name: a-workload-shrinks
        expression: >-
          request.resource.group != 'apps'
          || object.?spec.?replicas.orValue(0) < oldObject.?spec.?replicas.orValue(0)
      # Raising a CelldFleet's replicas can be a scale-in too, when it was autoscaled beyond them.
      - name: a-fleets-spec-changes
        expression: request.resource.group != 'celld.eric.dev' || object.?spec != oldObject.?spec
  # The selector matches the old object too, so the update that removes the label is reviewed.
  - name: workloads.admission.celld-state
    {{- $call | nindent 4 }}
    {{- include "celld-state.scope" . | nindent 4 }}
    objectSelector:
      matchLabels:
        celld-state/guard: "true"
    rules:
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [statefulsets, deployments]
    matchConditions:
      - name: it-shrinks-or-rolls
        expression: >-
          object.?spec.?replicas.orValue(0) < oldObject.?spec.?replicas.orValue(0)
          || object.?spec.?ordinals != oldObject.?spec.?ordinals
          || object.?spec.?template != oldObject.?spec.?template
  # For `helm test`: see test.yaml.
  - name: test.admission.celld-state
    {{- $call | nindent 4 }}
    failurePolicy: Fail
    {{- include "celld-state.testSelectors" . | nindent 4 }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}
{{- end }}
