{{- $_ := required "config.watch is required, as in: config: {watch: [{org: acme}]}" .Values.config.watch -}}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "runnerwatch.metadata" . | nindent 2 }}
data:
  runnerwatch.yaml: {{ toYaml .Values.config | quote }}
