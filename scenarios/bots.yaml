about: ten bots with 100 accounts each send 100 buys a second among 5,000 people
sale: {stock: 4000}
crowd:
  users: 6000
  bots: {clients: 10, accounts: 100, qps: 100}
load:
  - {qps: 1000, for: 5s}
stack: {servers: 2}
server:
  guards:
    per_address: {rate: 20, shared: true}
    accounts_per_device: 3
    deny_agents: [python-requests]
thresholds: {bot_wins: 100%, people_refused: 1%}
