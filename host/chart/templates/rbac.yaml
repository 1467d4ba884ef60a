{{- if include "celld-state.hasWebhook" . }}
{{- $name := include "celld-state.name" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "celld-state.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "celld-state.labels" . | nindent 4 }}
rules:
  - {apiGroups: [celld.eric.dev], resources: [celldfleets], verbs: [get]}
  - {apiGroups: [apps], resources: [statefulsets, deployments], verbs: [get]}
  - {apiGroups: [apps], resources: [replicasets], verbs: [get, list]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list]}
  {{- if eq .Values.via "port-forward" }}
  # A WebSocket upgrade needs get, and from Kubernetes 1.35 create too.
  - {apiGroups: [""], resources: [pods/portforward], verbs: [get, create]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "celld-state.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
