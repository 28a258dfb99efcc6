# Prometheus alert rules for the reference server. docs/server/monitoring.md says what to do about each.
groups:
  - name: seckill
    rules:
      - alert: SeckillSlowBuys
        expr: histogram_quantile(0.99, sum by (le) (rate(seckill_buy_seconds_bucket[1m]))) > 0.5
        for: 30s
        labels: {severity: page}
        annotations: {summary: "The p99 of a buy is {{ $value | humanizeDuration }}"}

      # Sold-out answers are left out: there are so many that they would hide any failure.
      - alert: SeckillBuyErrors
        expr: >-
          sum(rate(seckill_buys_total{outcome=~"unknown|throttled"}[1m]))
          / sum(rate(seckill_buys_total{outcome!="sold_out"}[1m])) > 0.001
        for: 30s
        labels: {severity: page}
        annotations: {summary: "{{ $value | humanizePercentage }} of buys fail"}

      - alert: SeckillBacklog
        expr: max by (sale) (seckill_unstored_units) > 10000
        for: 1m
        labels: {severity: page}
        annotations: {summary: "{{ $value }} units of sale {{ $labels.sale }} are won and not stored"}

      - alert: SeckillParkedOrders
        expr: max(seckill_parked_orders) > 0
        labels: {severity: ticket}
        annotations: {summary: "{{ $value }} orders wait at GET /admin/parked"}

      - alert: SeckillPoolExhausted
        expr: sum by (pool) (rate(seckill_pool_exhausted_total[1m])) > 0
        for: 30s
        labels: {severity: page}
        annotations: {summary: "Requests time out waiting for the {{ $labels.pool }} pool"}

      - alert: SeckillRebuilt
        expr: sum(increase(seckill_rebuilds_total[10m])) > 0
        labels: {severity: page}
        annotations: {summary: A sale was loaded into Redis from the ledger again}

      - alert: SeckillRefunds
        expr: sum(increase(seckill_payments_total{result="refund"}[10m])) > 0
        labels: {severity: ticket}
        annotations: {summary: Payments were refused and must be refunded}
