# Alert rules for Prometheus. Add this file to `rule_files`, and scrape the servers as the job
# "facedown", at their --metrics address. docs/reference/metrics.md lists them.
groups:
  - name: facedown
    rules:
      - alert: FacedownServerDown
        expr: up{job="facedown"} == 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: FacedownDatabaseDown
        expr: facedown_database_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot write to the database. Its log gives the cause."

      - alert: FacedownInternalErrors
        # A series appears with its first error, which increase() alone would miss.
        expr: >-
          increase(facedown_refusals_total{reason="INTERNAL"}[10m]) > 0
          or facedown_refusals_total{reason="INTERNAL"} unless facedown_refusals_total offset 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.rpc }} has met a fault in the server or a game. The log says where."

      - alert: FacedownOverloaded
        expr: rate(facedown_refusals_total{reason="OVERLOADED"}[5m]) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is turning work away. Add servers, or look at the database."

      - alert: FacedownSlowMoves
        expr: >-
          histogram_quantile(0.99, sum by (le, instance) (
            rate(facedown_call_seconds_bucket{rpc=~"Play|Pass|Challenge|Claim|Act"}[5m])
          )) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "One move in a hundred takes over 250 ms on {{ $labels.instance }}."

      - alert: FacedownSlowCommits
        expr: histogram_quantile(0.99, rate(facedown_commit_seconds_bucket[5m])) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "One commit in a hundred takes over 100 ms. Look at the database and its standby."

      - alert: FacedownLateTimers
        expr: histogram_quantile(0.9, rate(facedown_timer_lateness_seconds_bucket[5m])) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Time-outs and bots' moves are over a second late on {{ $labels.instance }}."

      # Each of the two ports may use half of the files.
      - alert: FacedownConnectionsNearLimit
        expr: process_open_fds / process_max_fds > 0.45 and on (instance) facedown_database_up
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "A port of {{ $labels.instance }} is nearly full. Raise its limit on open files."

      - alert: FacedownWebhooksStuck
        expr: max(facedown_webhook_backlog > 0 and resets(facedown_webhook_backlog[15m]) == 0)
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "A webhook's backlog does not shrink. `facedown webhooks list` says whose, and why."

      - alert: FacedownQueueGrowing
        expr: sum(facedown_queue_waiting) > 100
        for: 15m
        labels: { severity: info }
        annotations:
          summary: "Over 100 players are waiting for a table. Too many options may be splitting them."
