{{- $has := .Capabilities.APIVersions.Has "monitoring.coreos.com/v1" }}
{{- if and $has .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ .Release.Name | quote }}
  labels: {{ toJson .Values.serviceMonitor.labels }}
spec:
  # The rules expect job="runnerwatch".
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "runnerwatch.labels" . | nindent 6 }}
  endpoints:
    - {port: http, interval: 30s}
{{- end }}
{{- if and $has .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ .Release.Name | quote }}
  labels: {{ toJson .Values.prometheusRule.labels }}
spec: {{- .Files.Get "files/rules.yml" | nindent 2 }}
{{- end }}
{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ printf "%s-dashboard" .Release.Name | quote }}
  labels: {{ toJson .Values.dashboard.labels }}
data:
  runnerwatch.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
