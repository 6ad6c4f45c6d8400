groups:
  - name: croupier
    rules:
      # Only /v1 counts, so /readyz's 503 during a shutdown is not taken for shedding.
      - record: job:croupier_calls:rate5m
        expr: |
          sum by (job) (
            rate(http_requests_total{job="croupier", handler=~"/v1/.*"}[5m])
            or rate(grpc_server_handled_total{job="croupier"}[5m])
          )

      - alert: CroupierDown
        expr: absent(up{job="croupier"} == 1)
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No Croupier instance answers, so no round can be settled.

      - alert: CroupierInstanceDown
        expr: up{job="croupier"} == 0 and on (job) up{job="croupier"} == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} does not answer, and the others carry its load."

      # No input should cause a fault, so one is enough. On the less common calls a status's series is
      # born at 1, which increase() cannot see: hence the `unless`.
      - alert: CroupierFaults
        expr: |
          count by (job, instance) (
            increase(http_requests_total{job="croupier", status="500"}[10m]) > 0
            or (
              http_requests_total{job="croupier", status="500"} > 0
              unless last_over_time(http_requests_total[1h] offset 10m)
            )
            or increase(grpc_server_handled_total{job="croupier", grpc_code=~"INTERNAL|UNKNOWN"}[10m]) > 0
            or (
              grpc_server_handled_total{job="croupier", grpc_code=~"INTERNAL|UNKNOWN"} > 0
              unless last_over_time(grpc_server_handled_total[1h] offset 10m)
            )
          )
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} failed a call. Its log has the cause."

      # The gauge shows a worker that is waiting for room, and the counter a fault between two scrapes.
      - alert: CroupierRoundLogFailing
        expr: |
          count by (job, instance) (
            max_over_time(croupier_round_log_failing{job="croupier"}[5m]) > 0
            or increase(croupier_round_log_failures_total{job="croupier"}[5m]) > 0
          )
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} cannot write its round log, so it settles nothing. Check its disk."

      - alert: CroupierDroppingLogLines
        expr: increase(croupier_log_lines_dropped_total{job="croupier"}[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} drops lines of its log, and its checkpoints wait. Check the log's reader."

      - alert: CroupierShedding
        expr: |
          sum by (job) (
            rate(http_requests_total{job="croupier", handler=~"/v1/.*", status="503"}[5m])
            or rate(grpc_server_handled_total{job="croupier", grpc_code="RESOURCE_EXHAUSTED"}[5m])
          ) / job:croupier_calls:rate5m > 0.01
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls are shed. Add workers or instances."

      - alert: CroupierRefusingCalls
        expr: |
          sum by (job) (
            rate(http_requests_total{job="croupier", handler=~"/v1/.*", status=~"400|401|403|413|422"}[5m])
            or rate(grpc_server_handled_total{job="croupier", grpc_code=~"INVALID_ARGUMENT|UNAUTHENTICATED"}[5m])
          ) / job:croupier_calls:rate5m > 0.05
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls are refused. Check the callers' requests and keys."

      # Batches and streams are left out: their time depends on what the caller puts in them.
      - alert: CroupierSlow
        expr: |
          histogram_quantile(0.99, sum by (job, le) (
            rate(http_request_duration_seconds_bucket{job="croupier", handler="/v1/settle"}[5m])
            or rate(grpc_server_handling_seconds_bucket{job="croupier", grpc_method="SettleSpin"}[5m])
          )) > 0.25
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: One round in a hundred takes over 250 ms to settle.

      # A rolling change of rules causes these for a few minutes; after that, something is stuck.
      - alert: CroupierRulesMismatch
        expr: sum by (job) (rate(croupier_violations_total{job="croupier", reason="RULES_CHANGED"}[5m])) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Callers keep expecting rules that an instance does not have.

      # A server with keys shows its amounts only to a scrape with a key. Without them, the next alert is blind.
      - alert: CroupierAmountsHidden
        expr: |
          count by (job, instance) (
            croupier_rounds_total{job="croupier"} unless croupier_stake_total{job="croupier"}
          )
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} hides its stakes and payouts. Give Prometheus a valid API key."

      # Bets on one spin win together, so the sample is rounds. Over 100,000 rounds of like stakes, all on
      # one number, the return has a standard deviation under 2%, which puts 105% four of them above 36/37.
      # Free chips are not in the stakes, so their winnings are left out.
      - alert: CroupierPayingOutTooMuch
        expr: |
          sum by (job, rule_set) (
            increase(croupier_payout_total{job="croupier"}[1d])
            - increase(croupier_free_payout_total{job="croupier"}[1d])
          )
          / sum by (job, rule_set) (increase(croupier_stake_total{job="croupier"}[1d])) > 1.05
          and sum by (job, rule_set) (increase(croupier_rounds_total{job="croupier"}[1d])) >= 100000
        for: 30m
        labels:
          severity: critical
        annotations:
          summary: >-
            {{ $labels.rule_set }} paid out {{ $value | humanizePercentage }} of its stakes over a day.
            Check the wheel, the boosts and the payout overrides.
