rule_files:
  - alerts.yml
evaluation_interval: 1m

tests:
  - name: a healthy service raises nothing, though clients leave and a pod drains
    interval: 1m
    input_series:
      - {series: 'up{job="croupier", instance="a"}', values: 1x60}
      - {series: 'http_requests_total{job="croupier", handler="/v1/settle", status="200"}', values: 0+1000x60}
      - {series: 'http_requests_total{job="croupier", handler="/v1/settle", status="422"}', values: 0+40x60}
      - {series: 'http_requests_total{job="croupier", handler="/v1/settle", status="499"}', values: 0+200x60}
      - {series: 'http_requests_total{job="croupier", handler="/v1/settle", status="503"}', values: 0+5x60}
      - {series: 'http_requests_total{job="croupier", handler="/readyz", status="503"}', values: 0+200x60}
      - {series: 'http_requests_total{job="other", handler="/v1/settle", status="500"}', values: 0+200x60}
      - {series: 'grpc_server_handled_total{job="croupier", grpc_code="CANCELLED"}', values: 0+20x60}
      - {series: 'croupier_rounds_total{job="croupier", instance="a", rule_set="french"}', values: 0x60}
      - {series: 'croupier_stake_total{job="croupier", instance="a", rule_set="french"}', values: 0x60}
    promql_expr_test:
      - expr: count_over_time(ALERTS[1h])
        eval_time: 1h
        exp_samples: []

  - name: one instance is lost, then the last
    interval: 1m
    input_series:
      - {series: 'up{job="croupier", instance="a"}', values: 1x4 0x25}
      - {series: 'up{job="croupier", instance="b"}', values: 1x19 0x10}
    alert_rule_test:
      - {eval_time: 8m, alertname: CroupierInstanceDown, exp_alerts: []}
      - {eval_time: 15m, alertname: CroupierDown, exp_alerts: []}
      - eval_time: 15m
        alertname: CroupierInstanceDown
        exp_alerts:
          - exp_labels: {severity: warning, job: croupier, instance: a}
            exp_annotations: {summary: "a does not answer, and the others carry its load."}
      - {eval_time: 25m, alertname: CroupierInstanceDown, exp_alerts: []}
      - eval_time: 25m
        alertname: CroupierDown
        exp_alerts: &down
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No Croupier instance answers, so no round can be settled."}

  - name: having no target at all is an outage
    interval: 1m
    input_series:
      - {series: 'up{job="other", instance="a"}', values: 1x10}
    alert_rule_test:
      - {eval_time: 5m, alertname: CroupierDown, exp_alerts: *down}

  - name: the first fault on either door fires, clears, and a second fires again
    interval: 1m
    input_series:
      - {series: 'http_requests_total{job="croupier", instance="a", status="500"}', values: _x5 1x24 2x10}
      - series: 'grpc_server_handled_total{job="croupier", instance="b", grpc_code="INTERNAL"}'
        values: _x5 1x24 2x10
    alert_rule_test:
      - {eval_time: 3m, alertname: CroupierFaults, exp_alerts: []}
      - eval_time: 7m
        alertname: CroupierFaults
        exp_alerts: &faults
          - exp_labels: {severity: critical, job: croupier, instance: a}
            exp_annotations: {summary: a failed a call. Its log has the cause.}
          - exp_labels: {severity: critical, job: croupier, instance: b}
            exp_annotations: {summary: b failed a call. Its log has the cause.}
      - {eval_time: 25m, alertname: CroupierFaults, exp_alerts: []}
      - {eval_time: 33m, alertname: CroupierFaults, exp_alerts: *faults}

  - name: a new instance that publishes its fault counters at zero is silent
    interval: 1m
    input_series:
      - {series: 'http_requests_total{job="croupier", instance="a", status="500"}', values: 0x10}
      - {series: 'grpc_server_handled_total{job="croupier", instance="a", grpc_code="INTERNAL"}', values: 0x10}
    alert_rule_test:
      - {eval_time: 5m, alertname: CroupierFaults, exp_alerts: []}

  - name: a missed scrape does not bring back an old fault
    interval: 1m
    input_series:
      - {series: 'http_requests_total{job="croupier", instance="a", status="500"}', values: 1x19 stale 1x20}
    alert_rule_test:
      - {eval_time: 30m, alertname: CroupierFaults, exp_alerts: []}

  - name: shed and refused calls are summed over both doors
    interval: 1m
    input_series:
      - {series: 'http_requests_total{job="croupier", handler="/v1/settle", status="200"}', values: 0+400x20}
      - {series: 'http_requests_total{job="croupier", handler="/v1/settle", status="503"}', values: 0+30x20}
      - {series: 'http_requests_total{job="croupier", handler="/v1/settle", status="422"}', values: 0+40x20}
      - {series: 'http_requests_total{job="croupier", handler="/v1/settle", status="403"}', values: 0+20x20}
      - {series: 'grpc_server_handled_total{job="croupier", grpc_code="OK"}', values: 0+450x20}
      - {series: 'grpc_server_handled_total{job="croupier", grpc_code="RESOURCE_EXHAUSTED"}', values: 0+20x20}
      - {series: 'grpc_server_handled_total{job="croupier", grpc_code="UNAUTHENTICATED"}', values: 0+40x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: CroupierShedding, exp_alerts: []}
      - eval_time: 15m
        alertname: CroupierShedding
        exp_alerts:
          - exp_labels: {severity: warning, job: croupier}
            exp_annotations: {summary: 5% of calls are shed. Add workers or instances.}
      - {eval_time: 8m, alertname: CroupierRefusingCalls, exp_alerts: []}
      - eval_time: 15m
        alertname: CroupierRefusingCalls
        exp_alerts:
          - exp_labels: {severity: warning, job: croupier}
            exp_annotations: {summary: 10% of calls are refused. Check the callers' requests and keys.}

  - name: shedding fires when callers use only gRPC
    interval: 1m
    input_series:
      - {series: 'grpc_server_handled_total{job="croupier", grpc_code="OK"}', values: 0+98x20}
      - {series: 'grpc_server_handled_total{job="croupier", grpc_code="RESOURCE_EXHAUSTED"}', values: 0+2x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: CroupierShedding
        exp_alerts:
          - exp_labels: {severity: warning, job: croupier}
            exp_annotations: {summary: 2% of calls are shed. Add workers or instances.}

  - name: slow rounds fire on either door, and long streams do not
    interval: 1m
    input_series:
      - series: 'http_request_duration_seconds_bucket{job="croupier", handler="/v1/settle", le="0.25"}'
        values: 0+100x20 2090+90x19 3900+100x39
      - series: 'http_request_duration_seconds_bucket{job="croupier", handler="/v1/settle", le="0.5"}'
        values: 0+100x80
      - series: 'http_request_duration_seconds_bucket{job="croupier", handler="/v1/settle", le="+Inf"}'
        values: 0+100x80
      - series: 'grpc_server_handling_seconds_bucket{job="croupier", grpc_method="SettleSpin", le="0.25"}'
        values: 0+100x60 6090+90x19
      - series: 'grpc_server_handling_seconds_bucket{job="croupier", grpc_method="SettleSpin", le="0.5"}'
        values: 0+100x80
      - series: 'grpc_server_handling_seconds_bucket{job="croupier", grpc_method="SettleSpin", le="+Inf"}'
        values: 0+100x80
      - series: 'grpc_server_handling_seconds_bucket{job="croupier", grpc_method="SettleStream", le="+Inf"}'
        values: 0+50x80
    alert_rule_test:
      - {eval_time: 19m, alertname: CroupierSlow, exp_alerts: []}
      - eval_time: 38m
        alertname: CroupierSlow
        exp_alerts: &slow
          - exp_labels: {severity: warning, job: croupier}
            exp_annotations: {summary: One round in a hundred takes over 250 ms to settle.}
      - {eval_time: 55m, alertname: CroupierSlow, exp_alerts: []}
      - {eval_time: 78m, alertname: CroupierSlow, exp_alerts: *slow}

  - name: a brief mismatch of rules passes, and a lasting one fires
    interval: 1m
    input_series:
      - {series: 'croupier_violations_total{job="croupier", reason="RULES_CHANGED"}', values: 0+5x4 20x25 25+5x25}
      - {series: 'croupier_violations_total{job="croupier", reason="ABOVE_MAXIMUM"}', values: 0+5x60}
    alert_rule_test:
      - {eval_time: 18m, alertname: CroupierRulesMismatch, exp_alerts: []}
      - eval_time: 50m
        alertname: CroupierRulesMismatch
        exp_alerts:
          - exp_labels: {severity: warning, job: croupier}
            exp_annotations: {summary: Callers keep expecting rules that an instance does not have.}

  - name: an instance that hides its amounts fires, though another shows them
    interval: 1m
    input_series:
      - {series: 'croupier_rounds_total{job="croupier", instance="a", rule_set="french"}', values: 0+5x30}
      - {series: 'croupier_stake_total{job="croupier", instance="a", rule_set="french"}', values: 0+50x9 stale}
      - {series: 'croupier_rounds_total{job="croupier", instance="b", rule_set="french"}', values: 0+5x30}
      - {series: 'croupier_stake_total{job="croupier", instance="b", rule_set="french"}', values: 0+50x30}
    alert_rule_test:
      - {eval_time: 12m, alertname: CroupierAmountsHidden, exp_alerts: []}
      - eval_time: 16m
        alertname: CroupierAmountsHidden
        exp_alerts:
          - exp_labels: {severity: warning, job: croupier, instance: a}
            exp_annotations: {summary: a hides its stakes and payouts. Give Prometheus a valid API key.}

  - name: a high return fires only on a rule set with enough rounds
    interval: 1m
    input_series:
      - {series: 'croupier_rounds_total{job="croupier", rule_set="acme.vip"}', values: 0+5000x70}
      - {series: 'croupier_stake_total{job="croupier", rule_set="acme.vip"}', values: 0+100000x70}
      - {series: 'croupier_payout_total{job="croupier", rule_set="acme.vip"}', values: 0+110000x70}
      - {series: 'croupier_rounds_total{job="croupier", rule_set="european"}', values: 0+5000x70}
      - {series: 'croupier_stake_total{job="croupier", rule_set="european"}', values: 0+100000x70}
      - {series: 'croupier_payout_total{job="croupier", rule_set="european"}', values: 0+101000x70}
      - {series: 'croupier_rounds_total{job="croupier", rule_set="french"}', values: 0+10x70}
      - {series: 'croupier_stake_total{job="croupier", rule_set="french"}', values: 0+1000x70}
      - {series: 'croupier_payout_total{job="croupier", rule_set="french"}', values: 0+2000x70}
      - {series: 'croupier_free_payout_total{job="croupier", rule_set="acme.vip"}', values: 0x70}
      - {series: 'croupier_free_payout_total{job="croupier", rule_set="european"}', values: 0x70}
      - {series: 'croupier_free_payout_total{job="croupier", rule_set="french"}', values: 0x70}
    alert_rule_test:
      - eval_time: 1h
        alertname: CroupierPayingOutTooMuch
        exp_alerts: &paying_too_much
          - exp_labels: {severity: critical, job: croupier, rule_set: acme.vip}
            exp_annotations:
              summary: >-
                acme.vip paid out 110% of its stakes over a day.
                Check the wheel, the boosts and the payout overrides.

  - name: the winnings of free chips fire no alert, and hide none
    interval: 1m
    input_series:
      - {series: 'croupier_rounds_total{job="croupier", rule_set="european"}', values: 0+5000x70}
      - {series: 'croupier_stake_total{job="croupier", rule_set="european"}', values: 0+100000x70}
      - {series: 'croupier_payout_total{job="croupier", rule_set="european"}', values: 0+127000x70}
      - {series: 'croupier_free_payout_total{job="croupier", rule_set="european"}', values: 0+30000x70}
      - {series: 'croupier_rounds_total{job="croupier", rule_set="acme.vip"}', values: 0+5000x70}
      - {series: 'croupier_stake_total{job="croupier", rule_set="acme.vip"}', values: 0+100000x70}
      - {series: 'croupier_payout_total{job="croupier", rule_set="acme.vip"}', values: 0+140000x70}
      - {series: 'croupier_free_payout_total{job="croupier", rule_set="acme.vip"}', values: 0+30000x70}
    alert_rule_test:
      - eval_time: 1h
        alertname: CroupierPayingOutTooMuch
        exp_alerts: *paying_too_much

  - name: dropped lines fire
    interval: 1m
    input_series:
      - {series: 'croupier_log_lines_dropped_total{job="croupier", instance="a"}', values: 0x9 40x30}
    alert_rule_test:
      - {eval_time: 9m, alertname: CroupierDroppingLogLines, exp_alerts: []}
      - eval_time: 11m
        alertname: CroupierDroppingLogLines
        exp_alerts:
          - exp_labels: {severity: warning, job: croupier, instance: a}
            exp_annotations: {summary: "a drops lines of its log, and its checkpoints wait. Check the log's reader."}
      - {eval_time: 30m, alertname: CroupierDroppingLogLines, exp_alerts: []}

  - name: a round log that cannot be written fires, with no calls or between two scrapes
    interval: 1m
    input_series:
      - {series: 'croupier_round_log_failing{job="croupier", instance="a"}', values: 0x9 1x9 0x40}
      - {series: 'croupier_round_log_failures_total{job="croupier", instance="a"}', values: 0x39 3x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: CroupierRoundLogFailing, exp_alerts: []}
      - eval_time: 11m
        alertname: CroupierRoundLogFailing
        exp_alerts: &unlogged
          - exp_labels: {severity: critical, job: croupier, instance: a}
            exp_annotations: {summary: "a cannot write its round log, so it settles nothing. Check its disk."}
      - {eval_time: 30m, alertname: CroupierRoundLogFailing, exp_alerts: []}
      - {eval_time: 41m, alertname: CroupierRoundLogFailing, exp_alerts: *unlogged}
      - {eval_time: 50m, alertname: CroupierRoundLogFailing, exp_alerts: []}
