{{- if (.Values.dashboard).enabled }}
{{- $name := include "celld-state.dashboard.name" . }}
{{- $service := printf "%s.%s" $name .Release.Namespace }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "celld-state.dashboard.metadata" . | nindent 2 }}
spec:
  # Each replica would poll every node, and have a history of its own.
  replicas: 1
  selector:
    matchLabels:
      {{- include "celld-state.dashboard.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "celld-state.dashboard.selector" . | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      {{- include "celld-state.pod" . | trim | nindent 6 }}
      containers:
        - name: dashboard
          {{- include "celld-state.container" . | nindent 10 }}
          args:
            - dashboard
            - --all-namespaces
            - --listen={{ .Values.bindAddress }}:8090
            - --token-file=/token/token
            - --allow-host={{ $name }},{{ $service }},{{ $service }}.svc,{{ $service }}.svc.cluster.local
            {{- range .Values.dashboard.hosts }}
            - --allow-host={{ . }}
            {{- end }}
            - --interval={{ .Values.dashboard.interval | default "5s" }}
            - --via={{ .Values.via }}
            - --max-bytes={{ int64 .Values.maxBytes }}
            {{- with .Values.readTimeout }}
            - --read-timeout={{ . }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8090}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          resources:
            {{- toYaml (.Values.dashboard.resources | default .Values.resources) | nindent 12 }}
          volumeMounts:
            - {name: token, mountPath: /token, readOnly: true}
      volumes:
        - name: token
          secret:
            secretName: {{ include "celld-state.dashboard.secret" . }}
{{- end }}
