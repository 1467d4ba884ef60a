{{- if include "celld-state.hasWebhook" . }}
{{- $port := .Values.port | default 10250 | int }}
{{- $secretPath := include "celld-state.hasSecretPath" . }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "celld-state.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "celld-state.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "celld-state.labels" . | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "celld-state.name" . }}
      # The preStop sleep, then the longest review.
      terminationGracePeriodSeconds: {{ add 10 .Values.timeoutSeconds }}
      {{- include "celld-state.pod" . | trim | nindent 6 }}
      containers:
        - name: webhook
          {{- include "celld-state.container" . | nindent 10 }}
          args:
            - webhook
            - --listen={{ .Values.bindAddress }}:{{ $port }}
            - --metrics-listen={{ .Values.bindAddress }}:9090
            - --tls-cert=/tls/tls.crt
            - --tls-key=/tls/tls.key
            {{- if $secretPath }}
            - --secret-path-file=/callers/path
            {{- end }}
            {{- if .Values.clientCA }}
            - --client-ca=/callers/ca.crt
            {{- end }}
            - --mode={{ .Values.mode }}
            - --via={{ .Values.via }}
            - --max-restoring={{ int64 .Values.maxRestoring }}
            - --max-bytes={{ int64 .Values.maxBytes }}
            {{- with .Values.readTimeout }}
            - --read-timeout={{ . }}
            {{- end }}
          ports:
            - {name: https, containerPort: {{ $port }}}
            - {name: metrics, containerPort: 9090}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          lifecycle:
            # SIGTERM closes the listener at once, so wait until the Service stops sending calls here.
            preStop:
              sleep: {seconds: 5}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
            {{- if or $secretPath .Values.clientCA }}
            - {name: callers, mountPath: /callers, readOnly: true}
            {{- end }}
      volumes:
        - name: tls
          secret:
            secretName: {{ include "celld-state.secret" . }}
        {{- if or $secretPath .Values.clientCA }}
        - name: callers
          secret:
            secretName: {{ include "celld-state.name" . }}-callers
        {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "celld-state.selector" . | nindent 14 }}
{{- end }}
