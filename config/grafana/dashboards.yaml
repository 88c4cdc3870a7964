# Copy to /etc/grafana/provisioning/dashboards/runnerwatch.yaml. The path is where the package puts the dashboard.
apiVersion: 1
providers:
  - name: runnerwatch
    type: file
    options:
      path: /usr/share/runnerwatch/grafana
