package transport

import "context"

// Pool is the servers over which the connections of one run are spread. A part of a Pool is a Pool too.
type Pool []server

// server is an endpoint, with the state that its protocol keeps for it.
type server struct {
	Endpoint
	newStream func() stream
}

func newServer(e Endpoint) server { return server{e, protocols[e.Protocol](e)} }

// NewPool opens no connection. It shares no state with other pools of the same endpoints.
func NewPool(endpoints []Endpoint) Pool {
	pool := make(Pool, len(endpoints))
	for i, endpoint := range endpoints {
		pool[i] = newServer(endpoint)
	}
	return pool
}

// NewConn makes the n-th connection of the pool. The connections are spread evenly over the servers.
func (p Pool) NewConn(n int) *Conn {
	conn := &Conn{number: n}
	conn.Use(p)
	return conn
}

// Spread replaces each server whose name has several addresses by one for each address that takes a connection.
// A server stays as it is if none does, so that dialling it says why.
func (p Pool) Spread(ctx context.Context) (spread Pool) {
	for _, server := range p {
		if answering := server.answering(ctx); len(answering) > 0 {
			spread = append(spread, NewPool(answering)...)
		} else {
			spread = append(spread, server)
		}
	}
	return spread
}
