about: 5,000 people compete with ten bots; each bot has 100 accounts and sends 100 buys a second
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
