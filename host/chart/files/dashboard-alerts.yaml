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
      - alert: CelldFleetsUnseen
        # The two rules above can't fire for a fleet that has no series.
        expr: celld_state_all_fleets_listed == 0 or absent({__name__=~"celld_state_(condition|all_fleets_listed)"})
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The celld-state dashboard has been down, or unable to list every fleet, for 15 minutes
