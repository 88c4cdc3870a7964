apiVersion: apps/v1
kind: Deployment
metadata: {{- include "runnerwatch.metadata" . | nindent 2 }}
spec:
  # Only one may have the state.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "runnerwatch.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "runnerwatch.labels" . | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: runnerwatch
          image: "{{ required "image.repository is required" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          args: [run, --listen, "0.0.0.0:10471"]
          env:
            - {name: CREDENTIALS_DIRECTORY, value: /secrets}
            {{- range .Values.env }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: http, containerPort: 10471}
          # A long history takes up to 20 minutes to migrate.
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 5, failureThreshold: 240}
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 5, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 5}
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # With a subPath, changes would not arrive.
          volumeMounts:
            - {name: config, mountPath: /etc/runnerwatch, readOnly: true}
            - {name: secrets, mountPath: /secrets, readOnly: true}
            - {name: state, mountPath: /state}
      volumes:
        - name: config
          configMap: {name: {{ .Release.Name | quote }}}
        - name: secrets
          projected:
            defaultMode: 288  # 0440
            sources:
              {{- range .Values.secrets }}
              - secret: {name: {{ . | quote }}}
              {{- end }}
        - name: state
          persistentVolumeClaim: {claimName: {{ .Release.Name | quote }}}
