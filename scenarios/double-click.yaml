about: each buyer sends 5 requests at once, to 2 servers
sale: {stock: 1000}
crowd: {users: 2000, clicks: 5}
load:
  - {qps: 2500, for: 4s}
stack: {servers: 2}
