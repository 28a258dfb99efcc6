# yaml-language-server: $schema=scenario.schema.json
#
# One rehearsal: the crowd, its load, and what counts as a pass. Every key is optional, and flags override them.
#   seckillctl run scenario.yaml --target target.yaml    on your own service
#   seckillctl run scenario.yaml                         on the bundled server

name: my-sale
about: 5,000 buyers race for the stock at 1,000 QPS

# For the bundled server only. With --target, the target file's sale replaces it.
sale: {stock: 100, per_user: 1}

crowd:
  users: 5000       # when they run out, they come round again
  clicks: 1         # requests that one buyer sends at once; 3 finds double orders
  quantity: 1       # or a range, such as 1-5
  # pays: 60%       # shares of the winners; the target file needs pay and cancel steps for them
  # cancels: 10%
  # views: [page]   # what a person looks at before each buy; the target file defines them
  # bots: {clients: 5, accounts: 20, qps: 50}    # on top of the load

# Stages, one after another. Times need a unit.
load:
  - {qps: 0, to: 1000, for: 2s}       # a ramp
  - {qps: 1000, for: 4s}              # a constant rate
  # - {burst: 5000, timeout: 30s}     # all at once

client: {connections: 256, timeout: 5s}

# For the bundled server only; `seckillctl list` shows the strategies.
# stack: {strategy: reference, redis: sentinel, servers: 2}

# What to break, counted from the start of the load. With --target, a kind is one of the target file's faults.
# faults:
#   - {kind: queue-kill, at: 2s, for: 2s}

# The audit waits until the stores have stood still for `quiet`, but no longer than `timeout`.
settle: {quiet: 5s, timeout: 60s}

# The books are always checked. These also fail a run that is too slow.
thresholds:
  p99: 1s
  error_rate: 0.1%    # requests that were not sent, or got no reply that a rule matches
  # min_rate: 95%     # the achieved share of the target rate
  # recovery: 10s     # from a fault until buyers get answers again
  # order_lag: 5s     # from a win until its order is stored
