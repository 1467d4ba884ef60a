# Tests of the alert rules in docs/dashboard.md, which metrics.test.js copies to alerts.yaml.
rule_files: [alerts.yaml]
tests:
  - name: a rollout that stays unfinished fires, whatever its reasons
    interval: 1m
    input_series:
      - series: celld_state_condition{job="chat", type="ApplicationConverged", status="False", reason="MixedVersions"}
        values: 1x3 stale
      - series: celld_state_condition{job="chat", type="ApplicationConverged", status="Unknown", reason="IncompleteCoverage"}
        values: _x4 1x2 stale
      - series: celld_state_condition{job="chat", type="ApplicationConverged", status="False", reason="Converging"}
        values: _x7 1x10
    alert_rule_test:
      - {alertname: CelldRolloutStuck, eval_time: 9m}
      - alertname: CelldRolloutStuck
        eval_time: 10m
        exp_alerts:
          - exp_labels: {job: chat, severity: warning}
            exp_annotations: {summary: The fleet has not been seen to converge for 10 minutes}

  - name: a healthy deploy fires nothing, and neither does a fleet without room
    interval: 1m
    input_series:
      - series: celld_state_expected_version{job="chat", version="v2"}
        values: 1x20
      - series: celld_state_condition{job="chat", type="ApplicationConverged", status="False", reason="UnexpectedVersion"}
        values: 1 stale
      - series: celld_state_condition{job="chat", type="ApplicationConverged", status="False", reason="Converging"}
        values: _ 1 1 stale
      - series: celld_state_condition{job="chat", type="ApplicationConverged", status="True", reason="Converged"}
        values: _x3 1x17
      - series: celld_state_condition{job="chat", type="CanLoseMember", status="False", reason="InsufficientRoom"}
        values: 1x20
    alert_rule_test:
      - {alertname: CelldRolloutStuck, eval_time: 15m}
      - {alertname: CelldWrongVersion, eval_time: 15m}

  - name: a fleet that agrees on the wrong version fires that alert alone, and only for itself
    interval: 1m
    input_series:
      - series: celld_state_expected_version{job="chat", version="v2"}
        values: 1x20
      - series: celld_state_condition{job="chat", type="ApplicationConverged", status="False", reason="UnexpectedVersion"}
        values: 1x20
      - series: celld_state_expected_version{job="other", version="v7"}
        values: 1x20
    alert_rule_test:
      - {alertname: CelldWrongVersion, eval_time: 4m}
      - alertname: CelldWrongVersion
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: chat, version: v2, severity: critical}
            exp_annotations: {summary: The whole fleet runs another version than v2}
      - {alertname: CelldRolloutStuck, eval_time: 15m}

  - name: among many fleets, each alert names its own
    interval: 1m
    input_series:
      - series: celld_state_expected_version{namespace="shop", fleet="chat", kind="CelldFleet", version="v2"}
        values: 1x20
      - series: celld_state_condition{namespace="shop", fleet="chat", kind="CelldFleet", type="ApplicationConverged", status="False", reason="UnexpectedVersion"}
        values: 1x20
      - series: celld_state_expected_version{namespace="shop", fleet="cart", kind="Deployment", version="v7"}
        values: 1x20
      - series: celld_state_condition{namespace="shop", fleet="cart", kind="Deployment", type="ApplicationConverged", status="False", reason="MixedVersions"}
        values: 1x20
    alert_rule_test:
      - alertname: CelldWrongVersion
        eval_time: 15m
        exp_alerts:
          - exp_labels: {namespace: shop, fleet: chat, kind: CelldFleet, version: v2, severity: critical}
            exp_annotations: {summary: The whole fleet shop/chat runs another version than v2}
      - alertname: CelldRolloutStuck
        eval_time: 15m
        exp_alerts:
          - exp_labels: {namespace: shop, fleet: cart, kind: Deployment, severity: warning}
            exp_annotations: {summary: The fleet shop/cart has not been seen to converge for 10 minutes}
      - {alertname: CelldFleetsUnseen, eval_time: 20m}

  - name: a cluster without fleets is quiet, until its list fails or the dashboard is down
    interval: 1m
    input_series:
      - series: celld_state_all_fleets_listed{job="all"}
        values: 1x19 0x19 stale
    alert_rule_test:
      - {alertname: CelldFleetsUnseen, eval_time: 34m}
      - alertname: CelldFleetsUnseen
        eval_time: 35m
        exp_alerts:
          - exp_labels: {job: all, severity: warning}
            exp_annotations: &unseen
              summary: The celld-state dashboard has been down, or unable to list every fleet, for 15 minutes
      - alertname: CelldFleetsUnseen
        eval_time: 55m
        exp_alerts: [{exp_labels: {severity: warning}, exp_annotations: *unseen}]
