about: four items are on sale, and 80% of the buyers want the same one
sale:
  items: {1: 800, 2: 150, 3: 150, 4: 150}
crowd: {users: 1500, wants: {1: 80%}}
load:
  - {qps: 500, for: 3s}
# The work keeps some 20 buys of the hot item between their check and their write when it runs out.
stack: {work: 50ms}
