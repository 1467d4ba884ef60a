{{- if (.Values.dashboard).enabled }}
{{- $name := include "celld-state.dashboard.name" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "celld-state.dashboard.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "celld-state.labels" . | nindent 4 }}
rules:
  - {apiGroups: [celld.eric.dev], resources: [celldfleets], verbs: [list]}
  - {apiGroups: [apps], resources: [statefulsets, deployments, replicasets], verbs: [list]}
  - {apiGroups: [""], resources: [pods], verbs: [list]}
  {{- if eq .Values.via "port-forward" }}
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
