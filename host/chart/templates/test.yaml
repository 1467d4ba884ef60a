{{- if include "celld-state.hasWebhook" . }}
{{- /*
`helm test` creates this ConfigMap. The API server must ask the webhook about it, and refuses it if
that call fails, so the test takes the very way that reviews take and needs no Pod.
*/}}
{{- $name := include "celld-state.name" . }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-test
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "celld-state.labels" . | nindent 4 }}
    celld-state/test: {{ .Release.Name | quote }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
---
# With its configuration deleted, no webhook would be asked and the test would pass. This refuses
# the ConfigMap then, and when the webhooks that guard fleets lead elsewhere than the test's.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}-test
  labels:
    {{- include "celld-state.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration}
  matchConstraints:
    {{- include "celld-state.testSelectors" . | nindent 4 }}
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}
  validations:
    - expression: >-
        size(params.webhooks) == 3 && params.webhooks.all(it, it.clientConfig == params.webhooks[0].clientConfig)
      message: the ValidatingWebhookConfiguration {{ $name }} has been edited
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}-test
  labels:
    {{- include "celld-state.labels" . | nindent 4 }}
spec:
  policyName: {{ $name }}-test
  paramRef: {name: {{ $name }}, parameterNotFoundAction: Deny}
  validationActions: [Deny]
{{- end }}
