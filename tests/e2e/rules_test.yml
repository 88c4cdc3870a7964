rule_files: [../../config/prometheus/rules.yml]

tests:
  - name: a healthy daemon with a short outage raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="runnerwatch", instance="a"}', values: 1 1 0 0 1x60}
      - {series: 'runnerwatch_source_up{scope="acme", source="jobs"}', values: 1 0x5 1x60}
      - {series: 'runnerwatch_source_up{scope="acme", source="annotations"}', values: 0x60}
      - {series: 'runnerwatch_detection_late_seconds{scope="acme", fault="lost_job"}', values: 900x60}
      - {series: 'runnerwatch_receiver_up{receiver="slack"}', values: 1 0 0 1x60}
      - {series: 'runnerwatch_incidents{kind="runner_outdated", severity="info", silenced="false"}', values: 1x60}
      - {series: 'runnerwatch_incidents{kind="queue_starved", severity="critical", silenced="true"}', values: 1x60}
    promql_expr_test:
      - {expr: 'max_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 59m, exp_samples: []}

  - name: a daemon that was never scraped is down
    interval: 1m
    alert_rule_test:
      - eval_time: 4m
        alertname: RunnerwatchDown
        exp_alerts:
          - exp_labels: {job: runnerwatch, severity: critical}
            exp_annotations:
              summary: runnerwatch doesn't answer, so nothing is watching the runners.
              runbook: runbook.md#runnerwatchdown

  - name: each lasting fault fires its rule
    interval: 1m
    input_series:
      - {series: 'up{job="runnerwatch", instance="a"}', values: 1x40}
      - {series: 'up{job="runnerwatch", instance="b"}', values: 1 0x40}
      - {series: 'runnerwatch_source_up{instance="a", scope="refused", source="runners"}', values: 0x40}
      - {series: 'runnerwatch_detection_late_seconds{instance="a", scope="spent", fault="offline_runner"}', values: 400x40}
      - {series: 'runnerwatch_detection_late_seconds{instance="a", scope="large", fault="waiting_job"}', values: 600x40}
      - {series: 'runnerwatch_receiver_up{instance="a", receiver="slack"}', values: 0x40}
      - {series: 'runnerwatch_state_up{instance="a"}', values: 0x40}
      - {series: 'runnerwatch_config_last_reload_successful{instance="a"}', values: 0x40}
    promql_expr_test:
      - expr: count by (alertname, scope) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="RunnerwatchDown"}', value: 1}
          - {labels: '{alertname="RunnerwatchBlind", scope="refused"}', value: 1}
          - {labels: '{alertname="RunnerwatchBlind", scope="spent"}', value: 1}
          - {labels: '{alertname="RunnerwatchLate", scope="large"}', value: 1}
          - {labels: '{alertname="RunnerwatchCannotDeliver"}', value: 1}
          - {labels: '{alertname="RunnerwatchNeedsUpkeep"}', value: 1}

  - name: while monitor_late is open, the daemon is late and not blind
    interval: 1m
    input_series:
      - {series: 'runnerwatch_incidents{scope="acme", kind="monitor_late", severity="warning"}', values: 1x20}
      - {series: 'runnerwatch_detection_late_seconds{scope="acme", fault="offline_runner"}', values: 400x20}
      - {series: 'runnerwatch_detection_late_seconds{scope="acme", fault="waiting_job"}', values: 200x20}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing", alertname!="RunnerwatchDown"})
        eval_time: 15m
        exp_samples: [{labels: '{alertname="RunnerwatchLate"}', value: 1}]

  - name: a gap is told after an hour, and not while the whole scope is blind
    interval: 1m
    input_series:
      - {series: 'runnerwatch_source_gaps{scope="partly", source="jobs"}', values: 2x70}
      - {series: 'runnerwatch_source_up{scope="partly", source="jobs"}', values: 1x70}
      - {series: 'runnerwatch_source_gaps{scope="blind", source="jobs"}', values: 9x70}
      - {series: 'runnerwatch_source_up{scope="blind", source="jobs"}', values: 0x70}
    alert_rule_test:
      - {eval_time: 55m, alertname: RunnerwatchHasGaps, exp_alerts: []}
      - eval_time: 65m
        alertname: RunnerwatchHasGaps
        exp_alerts:
          - exp_labels: {scope: partly, severity: warning}
            exp_annotations:
              summary: runnerwatch can't read some repositories of partly.
              runbook: runbook.md#runnerwatchhasgaps

  - name: two daemons make one alert of an incident
    interval: 1m
    input_series:
      - series: runnerwatch_incidents{instance="a", kind="queue_starved", severity="critical", scope="acme", pool="gpu", silenced="false"}
        values: 1x5
      - series: runnerwatch_incidents{instance="b", kind="queue_starved", severity="critical", scope="acme", pool="gpu", silenced="false"}
        values: 1x5
    alert_rule_test:
      - eval_time: 1m
        alertname: RunnerwatchIncident
        exp_alerts:
          - exp_labels: {kind: queue_starved, severity: critical, scope: acme, pool: gpu}
            exp_annotations:
              summary: queue_starved in acme, pool gpu.
              description: The status page and "runnerwatch status" give the cause and the next step.
              runbook: runbook.md#queue_starved
