# A scenario for target.yaml. The stock comes from the target file.
#
#   seckillctl run examples/sync-json/pay-and-cancel.yaml --target examples/sync-json/target.yaml
about: of those who win, half pay and a third cancel
crowd: {users: 200, clicks: 2, pays: 50%, cancels: 33%}
load:
  - {burst: 400, timeout: 1m}
client: {connections: 16, timeout: 30s}
settle: {quiet: 1s}     # the service stores before it answers, so there is nothing to wait for
