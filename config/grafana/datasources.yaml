# Copy to /etc/grafana/provisioning/datasources/runnerwatch.yaml, unless Grafana already has your Prometheus.
apiVersion: 1
datasources:
  - name: Prometheus for runnerwatch
    type: prometheus
    access: proxy
    url: http://127.0.0.1:9090
    jsonData:
      timeInterval: 30s
