# yaml-language-server: $schema=scenario.schema.json
#
# This file describes one rehearsal: the buyers, their load, and what counts as a pass.
# Every key is optional, and a flag overrides its key.
#   seckillctl run scenario.yaml --target target.yaml    on your own service
#   seckillctl run scenario.yaml                         on the bundled server

name: my-sale
about: buyers click twice, and a crowd races for the last 10 units

# This sale is for the bundled server only. With --target, the sale in the target file is used.
sale: {stock: 100, per_user: 1}

crowd:
  users: 5000       # raised if the stock needs more; after the last buyer, the first one buys again
  clicks: 2         # requests that one buyer sends at once; more than 1 finds duplicate orders
  quantity: 1       # or a range, such as 1-5
  # pays: 60%       # the share of winners who pay; the target file needs a pay step
  # cancels: 10%    # the share of winners who cancel; the target file needs a cancel step
  # views: [page]   # pages that a person opens before each buy; the target file defines them
  # bots: {clients: 5, accounts: 20, qps: 50}    # their requests are added to the load

# The stages run one after another. A time needs a unit, such as ms or s.
load:
  - {qps: 1000, until_left: 10}       # sells all but 10 units, which takes 2 s for each 1,000 units
  - {qps: 0, for: 1s}                 # a pause, so that every connection is free
  - {burst: 240}                      # 120 buyers at once for those 10, which finds overselling
  - {qps: 0, for: 1s}                 # a pause, so that no later buyer gets ahead of them
  - {qps: 1000, for: 4s}              # a constant rate, after the sell-out
  # - {qps: 1000, to: 5000, for: 5s}  # a rate that rises evenly

client: {connections: 256, timeout: 5s}

# The stack is for the bundled server only. `seckillctl list` shows the strategies.
# stack: {strategy: reference, redis: sentinel, servers: 2}

# The faults to inject. Times count from the start of the load.
# With --target, a kind is the name of a fault in the target file.
# faults:
#   - {kind: queue-kill, at: 2s, for: 2s}

# After the load, the audit waits until the stores have not changed for `quiet`, but no longer than `timeout`.
# Unless you set `quiet`, a backlog probe that reads zero ends the wait sooner.
# settle: {quiet: 5s, timeout: 60s}

# Stock and orders are always checked. These thresholds also fail a run that is too slow or has too many errors.
thresholds:
  p99: 1s
  error_rate_outside_faults: 0.1%    # buys that were not sent, or got no reply that a rule matches
  # error_rate: 5%    # the same, but the errors during faults count too
  # min_rate: 95%     # the rate that was reached, as a share of the planned rate
  # recovery: 10s     # from the start of a fault until the end of its last outage
  # order_lag: 5s     # from a win until its order is stored
