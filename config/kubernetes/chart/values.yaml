image:
  repository: ""        # Required: where you pushed the image.
  tag: ""               # Default: the chart's version.
  pullSecrets: []       # Such as [{name: registry}].

# runnerwatch.yaml, less http.listen and state_dir. Each *_file is a key of one of the Secrets.
config: {}
secrets: [runnerwatch]  # Existing Secrets.
env: []                 # Such as HTTPS_PROXY, in Kubernetes' own form.

storage:
  size: 5Gi
  className: ""         # Block storage: SQLite is not safe on NFS.

resources:
  requests: {cpu: 20m, memory: 64Mi}
  limits: {memory: 512Mi}
nodeSelector: {}        # Keep it off the nodes whose runners it watches.
tolerations: []

# The first two need the Prometheus Operator, and the last Grafana's sidecar.
serviceMonitor: {enabled: true, labels: {}}
prometheusRule: {enabled: true, labels: {}}
dashboard: {enabled: true, labels: {grafana_dashboard: "1"}}
