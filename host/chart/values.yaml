webhook:
  enabled: true

dashboard:
  # Runs `celld-state dashboard -A`: a page, metrics and alerts for every fleet in the cluster.
  enabled: false
  # A Secret in the release's namespace with the key `token`. Empty, the chart makes one and keeps it
  # across upgrades, which Argo CD can't.
  existingSecret: ""
  # The names that an Ingress reaches it by.
  hosts: []
  # The pause between polls while someone looks.
  interval: 5s
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 512Mi}

# deny, or warn to turn every denial into a warning.
mode: deny
# What the API server does when the webhook cannot answer. Fail aborts every drain while it is down.
failurePolicy: Ignore
timeoutSeconds: 10
# A namespace opts in with these labels. kube-system and the release's own never do.
namespaceLabels:
  celld-state/guard: "true"

# How many cells a survivor may be restoring and still count as settled.
maxRestoring: 8
# The largest /state response that is read.
maxBytes: 1048576
# How long one node may take. A review that has less time than this waits less.
readTimeout: 2s
# direct, or port-forward, which grants a right that reaches every port of every Pod.
via: direct

networkPolicy:
  # In each of these namespaces, let the webhook and the dashboard reach port 8081 of celld-operator's Pods.
  # That port also takes POST /shutdown without credentials.
  namespaces: []

# By default the chart makes a certificate and keeps it across upgrades. That takes a look at the
# cluster, so under Argo CD use tls or certManager, and set secretPath.
tls:
  # A kubernetes.io/tls Secret in the release's namespace, for the name SERVICE.NAMESPACE.svc.
  existingSecret: ""
  # The authority that issued it, as PEM.
  caBundle: ""
certManager:
  enabled: false
  # An issuer that fills in the Secret's ca.crt. Empty, the chart adds a self-signed one.
  issuerRef: {}

# Only a caller that knows this gets a decision: `openssl rand -hex 16`. Empty, it is derived from
# the chart's own certificate, if there is one.
secretPath: ""
# Demand a client certificate from this PEM authority. The API server must be set up to show one.
clientCA: ""

monitoring:
  # A PodMonitor and the alerts in files/, where the Prometheus Operator's CRDs exist.
  enabled: true
  # Labels by which your Prometheus selects them.
  labels: {}

image:
  repository: celld-state
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicas: 2
# The Pods' port for reviews. GKE's private clusters admit the API server only to 443 and 10250.
port: 10250
# Takes IPv4 too. Use 0.0.0.0 on a kernel that has no IPv6.
bindAddress: "[::]"
resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 512Mi}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
