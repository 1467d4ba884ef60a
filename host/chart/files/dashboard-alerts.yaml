groups:
  - name: celld-fleet
    rules:
      - alert: CelldRolloutStuck
        # Without the reason, so that a change from one reason to another doesn't restart the wait.
        expr: max without (reason, status, type) (celld_state_condition{type="ApplicationConverged", status!="True", reason!="UnexpectedVersion"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The fleet {{ with $labels.fleet }}{{ $labels.namespace }}/{{ . }} {{ end }}has not been seen to converge for 10 minutes
      - alert: CelldWrongVersion
        expr: celld_state_expected_version and ignoring (version, reason, status, type) celld_state_condition{reason="UnexpectedVersion"}
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The whole fleet {{ with $labels.fleet }}{{ $labels.namespace }}/{{ . }} {{ end }}runs another version than {{ $labels.version }}
