# yaml-language-server: $schema=scenario.schema.json
#
# One rehearsal: the crowd, its load, and what counts as a pass. Every key is optional, and flags override them.
#   seckillctl run scenario.yaml --target target.yaml    on your own service
#   seckillctl run scenario.yaml                         on the bundled server

name: my-sale
about: buyers click twice, and a crowd races for the last 10 units

# For the bundled server only. With --target, the target file's sale replaces it.
sale: {stock: 100, per_user: 1}

crowd:
  users: 5000       # raised if the stock needs more; when they run out, they come round again
  clicks: 2         # requests that one buyer sends at once, which finds double orders
  quantity: 1       # or a range, such as 1-5
  # pays: 60%       # shares of the winners; the target file needs pay and cancel steps for them
  # cancels: 10%
  # views: [page]   # what a person looks at before each buy; the target file defines them
  # bots: {clients: 5, accounts: 20, qps: 50}    # on top of the load

# Stages, one after another. Times need a unit.
load:
  - {qps: 1000, until_left: 10}       # sells all but 10 units, which takes 2 s for each 1,000
  - {qps: 0, for: 1s}                 # a pause, so that every connection is free
  - {burst: 240}                      # 120 buyers at once for those 10, which finds overselling
  - {qps: 0, for: 1s}                 # a pause, so that no later buyer gets ahead of them
  - {qps: 1000, for: 4s}              # a constant rate, after the sell-out
  # - {qps: 1000, to: 5000, for: 5s}  # a ramp

client: {connections: 256, timeout: 5s}

# For the bundled server only; `seckillctl list` shows the strategies.
# stack: {strategy: reference, redis: sentinel, servers: 2}

# What to break, counted from the start of the load. With --target, a kind is one of the target file's faults.
# faults:
#   - {kind: queue-kill, at: 2s, for: 2s}

# The audit waits until the stores have stood still for `quiet`, but no longer than `timeout`.
# Unless you set `quiet`, a backlog probe that reads zero ends the wait sooner.
# settle: {quiet: 5s, timeout: 60s}

# The books are always checked. These also fail a run that is too slow.
thresholds:
  p99: 1s
  error_rate_outside_faults: 0.1%    # buys that were not sent, or got no reply that a rule matches
  # error_rate: 5%    # the same, but the errors during faults count too
  # min_rate: 95%     # the achieved share of the target rate
  # recovery: 10s     # from the start of a fault until the end of its last outage
  # order_lag: 5s     # from a win until its order is stored
