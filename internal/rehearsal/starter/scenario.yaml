# yaml-language-server: $schema=scenario.schema.json
#
# This file describes one rehearsal: the buyers, their load, and what counts as a pass.
# Every key is optional, and a flag overrides its key.
#   seckillctl run scenario.yaml --target target.yaml    on your own service
#   seckillctl run scenario.yaml                         on the reference server

name: my-sale
about: buyers click twice, and a crowd races for the last 10 units

# This sale is for the reference server only. With --target, the sale in the target file is used.
sale: {stock: 100, per_user: 1}

crowd:
  users: 5000       # raised if needed to sell the stock; after the last buyer, the first one buys again
  clicks: 2         # requests that one buyer sends at once; more than 1 finds duplicate orders
  quantity: 1       # or a range, such as 1-5
  # pays: 60%       # the percentage of winners who pay; the target file needs a pay step
  # cancels: 10%    # the percentage of winners who cancel; the target file needs a cancel step
  # views: [page]   # pages that a person opens before each buy; the target file defines them
  # bots: {clients: 5, accounts: 20, qps: 50}    # their requests are added to the load

# The stages run one after another. A time needs a unit, such as ms or s.
# To send less load, lower both values of qps that are 1000. Do not use --qps for that: it removes all these stages,
# including the burst that finds overselling.
load:
  - {qps: 1000, until_left: 10}       # sells until 10 units are left (500 buyers a second, with 2 clicks each)
  - {qps: 0, for: 3s}                 # if your service locks a buyer against double clicks, wait longer than that
  - {burst: 4, returning: true}       # the first 2 winners try again; with per_user: 2, write these two lines twice
  - {qps: 0, for: 1s}                 # a pause, so that every connection is free
  - {burst: 240}                      # 240 requests at once (120 buyers, 2 clicks each) for the last 10 units
  - {qps: 0, for: 1s}                 # a pause, so that no later buyer overtakes the burst
  - {qps: 1000, for: 4s}              # a constant rate, after the sell-out
  # - {qps: 1000, to: 5000, for: 5s}  # a rate that rises evenly

client: {connections: 256, timeout: 5s}

# The stack is the reference server with its Redis, queue and database. It is not used with --target.
# `seckillctl list` shows the strategies.
# stack: {strategy: reference, redis: sentinel, servers: 2}

# The faults to inject. Times count from the start of the load. Raise the stock, as with --stock 4000, so that
# buyers are still winning then. With --target, `kind` must name a fault in the target file.
# faults:
#   - {kind: queue-kill, at: 2s, for: 2s}

# After the load, the audit waits until the stock and the orders have not changed for the time `quiet`.
# It waits no longer than `timeout`.
# Unless you set `quiet`, a backlog probe that reads zero ends the wait sooner.
# settle: {quiet: 5s, timeout: 60s}

# Stock and orders are always checked. These thresholds also fail a run that is too slow or has too many errors.
thresholds:
  p99: 1s
  error_rate_outside_faults: 0.1%    # buys that were not sent, or got no reply that a rule matches
  # error_rate: 5%    # the same, but the errors during faults count too
  # min_rate: 95%     # the rate that was reached, as a percentage of the planned rate
  # recovery: 10s     # from the start of a fault until the end of its last outage
  # order_lag: 5s     # from a win until its order is stored
