{{- if include "celld-state.hasWebhook" . }}
{{- if .Values.certManager.enabled }}
{{- if not .Values.certManager.issuerRef }}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "celld-state.metadata" . | nindent 2 }}
spec:
  selfSigned: {}
---
{{- end }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "celld-state.metadata" . | nindent 2 }}
spec:
  secretName: {{ include "celld-state.secret" . }}
  dnsNames: [{{ include "celld-state.host" . }}]
  {{- with .Values.certManager.issuerRef }}
  issuerRef:
    {{- toYaml . | nindent 4 }}
  {{- else }}
  issuerRef: {kind: Issuer, name: {{ include "celld-state.name" . }}}
  # Renewing a self-signed certificate changes the caBundle before the Pods see the new Secret.
  duration: 87600h
  {{- end }}
{{- end }}
{{- end }}
