apiVersion: v1
kind: Service
metadata: {{- include "runnerwatch.metadata" . | nindent 2 }}
spec:
  # The console says why it isn't ready.
  publishNotReadyAddresses: true
  selector: {{- include "runnerwatch.labels" . | nindent 4 }}
  ports:
    - {name: http, port: 10471}
    {{- with dig "github" "webhook" "" .Values.config }}
    - {name: webhooks, port: {{ .listen | default ":10472" | splitList ":" | last }}}
    {{- end }}
