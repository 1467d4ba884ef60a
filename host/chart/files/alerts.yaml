groups:
  - name: celld-state
    rules:
      - alert: CelldStateDenyingRemovals
        expr: sum by (namespace, job, kind) (rate(celld_state_admission_decisions_total{outcome="denied"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: celld-state has been denying removals for 15 minutes
          description: A drain or a scale-in is stuck behind a fleet that does not settle. The webhook's log names the fleet and the cause.
      - alert: CelldStateFailingCalls
        expr: sum by (namespace, job) (rate(celld_state_admission_decisions_total{outcome="failed"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: celld-state has been unable to decide for 15 minutes
          description: The failurePolicy decides these requests, so by default they pass unguarded. The webhook's log names the cause.
      - alert: CelldStateWebhookDown
        # Every replica has this series from its start, and a failed scrape ends it.
        expr: absent(celld_state_admission_duration_seconds_count)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No replica of the celld-state webhook has answered a scrape for 5 minutes
          description: If the API server can't reach it either, removals pass unguarded by default. Look at its Pods, and run `helm test`.
      - alert: CelldStateFailingOpen
        # The API server's series begins at the first failure, which `increase` alone would miss.
        expr: |
          sum by (name) (
            increase(apiserver_admission_webhook_fail_open_count{name=~".+[.]admission[.]celld-state"}[15m]) > 0
            or (apiserver_admission_webhook_fail_open_count{name=~".+[.]admission[.]celld-state"} > 0
              unless apiserver_admission_webhook_fail_open_count offset 15m)
          )
        labels: {severity: warning}
        annotations:
          summary: The API server let requests through without an answer from celld-state
          description: They passed unguarded. `helm test` names the cause if the webhook can't be reached, and otherwise its log does.
