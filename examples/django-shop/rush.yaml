# 40 buyers click twice for 10 lamps. The load is light, because Django's development server is slow.
name: rush
crowd: {users: 40, clicks: 2}
load: [{qps: 40, for: 2s}]
client: {connections: 80, timeout: 30s}
settle: {quiet: 500ms}
thresholds: {min_rate: 0%}
