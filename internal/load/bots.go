package load

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"seckillctl/scenarios"
)

// firstBotSeq is above the number of any person's buy, so that the bots leave the people's request ids and items alone.
const firstBotSeq = 1 << 40

// botConnections is how many one client has: enough to hold its rate while replies take 100 ms, within bounds.
func botConnections(bots scenarios.Bots) int { return min(max(bots.QPS/10, 2), 32) }

func (g *Generator) newBots() (senders []*sender) {
	bots := g.schedule.Crowd.Bots
	for i := range len(g.schedule.botClients()) * botConnections(bots) {
		senders = append(senders, g.newSender(i))
	}
	return senders
}

// startBots has each of a client's connections take its next buy, and send it at its scheduled time.
func (g *Generator) startBots(ctx context.Context, running *sync.WaitGroup) {
	bots, end := g.schedule.Crowd.Bots, g.schedule.Length()
	clients, taken := g.schedule.botClients(), make([]atomic.Int64, bots.Clients)
	for i, s := range g.bots {
		client := clients[i/botConnections(bots)]
		running.Go(func() {
			for {
				j := g.schedule.botJob(client, taken[client].Add(1)-1)
				if j.due >= end {
					return
				}
				if g.sleepUntil(ctx, j.due); ctx.Err() != nil {
					return
				}
				s.buy(ctx, j)
			}
		})
	}
}

// botClients lists the clients that belong to this part.
func (s schedule) botClients() (clients []int) {
	for client := s.part.Index; client < s.Crowd.Bots.Clients; client += s.part.Count {
		clients = append(clients, client)
	}
	return clients
}

// botJob is the k-th buy of a client. The clients take turns, so that together they send evenly.
func (s schedule) botJob(client int, k int64) job {
	bots := s.Crowd.Bots
	turn := k*int64(bots.Clients) + int64(client)
	return job{
		seq: firstBotSeq + turn, bot: true, buyer: s.buyers + client*bots.Accounts + int(k%int64(bots.Accounts)),
		due:     time.Duration(float64(turn) * float64(time.Second) / float64(bots.Clients*bots.QPS)),
		timeout: s.Client.Timeout.Std(),
	}
}
