# For `promtool test rules`. A blocked drain retries every five seconds.
rule_files: [../../host/chart/files/alerts.yaml]
tests:
  - name: sustained denials fire, after fifteen minutes
    interval: 1m
    input_series:
      - series: celld_state_admission_decisions_total{namespace="guard", job="guard", kind="Eviction", outcome="denied"}
        values: 0+12x30
    alert_rule_test:
      - {eval_time: 10m, alertname: CelldStateDenyingRemovals}
      - {eval_time: 20m, alertname: CelldStateFailingCalls}
      - eval_time: 20m
        alertname: CelldStateDenyingRemovals
        exp_alerts:
          - exp_labels: {namespace: guard, job: guard, kind: Eviction, severity: warning}
            exp_annotations:
              summary: celld-state has been denying removals for 15 minutes
              description: A drain or a scale-in is stuck behind a fleet that does not settle. The webhook's log names the fleet and the cause.
  - name: a drain that waits out a rollout does not, and nor do other outcomes
    interval: 1m
    input_series:
      - series: celld_state_admission_decisions_total{kind="Eviction", outcome="denied"}
        values: 0+12x5 60+0x25
      - series: celld_state_admission_decisions_total{kind="Scale", outcome="allowed"}
        values: 0+12x30
    alert_rule_test:
      - {eval_time: 17m, alertname: CelldStateDenyingRemovals}
      - {eval_time: 30m, alertname: CelldStateDenyingRemovals}
  - name: sustained failures fire
    interval: 1m
    input_series:
      - series: celld_state_admission_decisions_total{namespace="guard", job="guard", kind="Scale", outcome="failed"}
        values: 0+1x30
    alert_rule_test:
      - eval_time: 20m
        alertname: CelldStateFailingCalls
        exp_alerts:
          - exp_labels: {namespace: guard, job: guard, severity: warning}
            exp_annotations:
              summary: celld-state has been unable to decide for 15 minutes
              description: The failurePolicy decides these requests, so by default they pass unguarded. The webhook's log names the cause.
  - name: the webhook is down only when every replica is
    interval: 1m
    input_series:
      - series: celld_state_admission_duration_seconds_count{pod="a"}
        values: 0x5 stale
      - series: celld_state_admission_duration_seconds_count{pod="b"}
        values: 0x20 stale
    alert_rule_test:
      - {eval_time: 24m, alertname: CelldStateWebhookDown}
      - eval_time: 27m
        alertname: CelldStateWebhookDown
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No replica of the celld-state webhook has answered a scrape for 5 minutes
              description: If the API server can't reach it either, removals pass unguarded by default. Look at its Pods, and run `helm test`.
  - name: each call that failed open fires, the first one too, and another webhook's doesn't
    interval: 1m
    input_series:
      - series: apiserver_admission_webhook_fail_open_count{name="fleets.admission.celld-state", type="validating"}
        values: _x20 1x30 2x30
      - series: apiserver_admission_webhook_fail_open_count{name="other.example", type="validating"}
        values: 0+1x80
    alert_rule_test:
      - {eval_time: 10m, alertname: CelldStateFailingOpen}
      - eval_time: 22m
        alertname: CelldStateFailingOpen
        exp_alerts: &failing-open
          - exp_labels: {name: fleets.admission.celld-state, severity: warning}
            exp_annotations:
              summary: The API server let requests through without an answer from celld-state
              description: They passed unguarded. `helm test` names the cause if the webhook can't be reached, and otherwise its log does.
      - {eval_time: 45m, alertname: CelldStateFailingOpen}
      - {eval_time: 55m, alertname: CelldStateFailingOpen, exp_alerts: *failing-open}
