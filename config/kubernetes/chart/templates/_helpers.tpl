{{- define "runnerwatch.labels" -}}
app.kubernetes.io/name: runnerwatch
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "runnerwatch.metadata" -}}
name: {{ .Release.Name | quote }}
labels: {{- include "runnerwatch.labels" . | nindent 2 }}
{{- end }}
