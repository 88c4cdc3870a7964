groups:
  # runnerwatch can't report its own death, so load these whichever way its alerts go.
  - name: runnerwatch-itself
    rules:
      - alert: RunnerwatchDown
        expr: up{job="runnerwatch"} == 0 or absent(up{job="runnerwatch"})
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: runnerwatch doesn't answer, so nothing is watching the runners.
          runbook: runbook.md#runnerwatchdown

      - alert: RunnerwatchBlind
        expr: >
          max by (instance, scope) (
            runnerwatch_source_up{source=~"runners|jobs"} == 0
            or runnerwatch_detection_late_seconds{fault="offline_runner"} > 60
              unless on (instance, scope) runnerwatch_incidents{kind="monitor_late"})
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: runnerwatch can't see the runners or jobs of {{ $labels.scope }}.
          runbook: runbook.md#monitor_blind

      - alert: RunnerwatchHasGaps
        expr: max by (instance, scope) (runnerwatch_source_gaps > 0 and runnerwatch_source_up == 1)
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: runnerwatch can't read some repositories of {{ $labels.scope }}.
          runbook: runbook.md#runnerwatchhasgaps

      - alert: RunnerwatchLate
        expr: >
          runnerwatch_detection_late_seconds{fault="waiting_job"} > 300
          or runnerwatch_detection_late_seconds{fault="waiting_job"}
            and on (instance, scope) runnerwatch_incidents{kind="monitor_late"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Waiting jobs in {{ $labels.scope }} are found {{ $value | humanizeDuration }} late.
          runbook: runbook.md#monitor_late

      - alert: RunnerwatchCannotDeliver
        expr: runnerwatch_receiver_up == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: runnerwatch can't send to {{ $labels.receiver }}.
          runbook: runbook.md#runnerwatchcannotdeliver

      - alert: RunnerwatchNeedsUpkeep
        expr: max by (instance) (runnerwatch_state_up == 0 or runnerwatch_config_last_reload_successful == 0)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: runnerwatch can't store its state, or refused its last reload.
          runbook: runbook.md#runnerwatchneedsupkeep

  # In place of the daemon's own receivers. With both, each incident is told twice.
  - name: runnerwatch-incidents
    rules:
      - alert: RunnerwatchIncident
        expr: >
          max by (kind, severity, scope, pool) (
            runnerwatch_incidents{silenced="false", severity!="info", kind!~"monitor_blind|monitor_late"}) > 0
        annotations:
          summary: '{{ $labels.kind }} in {{ $labels.scope }}{{ with $labels.pool }}, pool {{ . }}{{ end }}.'
          description: The status page and "runnerwatch status" give the cause and the next step.
          runbook: 'runbook.md#{{ $labels.kind }}'
