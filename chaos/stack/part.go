package stack

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"seckillctl/internal/service/part"
	"seckillctl/internal/service/proxy"
)

// Part is a part of a running stack.
type Part struct {
	part.Spec
	// SaleKey is a Redis key of the sale, which decides the shard that faults hit. Set it before the first fault.
	SaleKey string

	stack    *Stack
	nodes    []*Node
	shards   []*Redis      // of a Redis; only a Cluster has several
	location part.Location // not through a proxy
	// What a Redis that the user brings has said of itself.
	mode                       part.Topology
	masterName                 string
	isReplica, sentinelsLocked bool
	busiest                    atomic.Pointer[Redis] // the shard that the first fault found

	callers  sync.Map // the parts that have connected to it through a proxy
	outgoing *Link    // the calls that the part makes through proxies
	// runVariables are the SECKILL_ variables of the rehearsal, which a run command gets only if it names them.
	runVariables atomic.Pointer[map[string]string]

	mu     sync.Mutex
	routes map[route]*proxy.Listener
}

func newPart(s *Stack, spec part.Spec) *Part {
	p := &Part{Spec: spec, stack: s, outgoing: proxy.NewLink(), routes: map[route]*proxy.Listener{}}
	if p.location.Topology = spec.Start; spec.Start == part.Sentinel {
		p.location.Master = part.MasterName
	}
	return p
}

// Stack is the one that the part belongs to.
func (p *Part) Stack() *Stack { return p.stack }

// Node is the part's only node. For Redis, ask Redis for the master instead.
func (p *Part) Node() *Node { return p.nodes[0] }

// Label is what a report calls the part: the name of its node, if it has only one.
func (p *Part) Label() string {
	if len(p.nodes) == 1 {
		return p.Node().Name
	}
	return p.Name
}

// newNode adds a node on a free port. A user's node is named after its part, and the reference stack's after its
// program.
func (p *Part) newNode(program string) (*Node, error) {
	if !p.stack.isReference {
		program = p.Name
	}
	return p.newNamedNode(program)
}

func (p *Part) newNamedNode(name string) (*Node, error) {
	node, err := p.stack.newNode(name)
	if err != nil {
		return nil, err
	}
	if p.nodes = append(p.nodes, node); len(p.nodes) == 1 {
		p.listensAt(node.Address)
	}
	return node, nil
}

func (p *Part) listensAt(addresses ...string) {
	p.location.Address, p.location.Addresses = addresses[0], addresses
}

func (p *Part) setVersion(version string) {
	p.stack.mu.Lock()
	defer p.stack.mu.Unlock()
	p.stack.Parts[p.Name] = version
}

// startVersioned starts a node that is ready once it tells its version, and records that as the part's.
// The readiness check itself records nothing, because it runs again after each fault.
func (p *Part) startVersioned(
	ctx context.Context, node *Node, image string, version func(context.Context) (string, error),
) error {
	node.ping = func(ctx context.Context) error {
		_, err := version(ctx)
		return err
	}
	if err := node.Start(ctx); err != nil {
		return err
	}
	return Await(ctx, node.Name+" to tell its version", func(ctx context.Context) error {
		name, err := version(ctx)
		if err == nil {
			p.setVersion(withImage(name, image))
		}
		return err
	})
}

func (p *Part) healthy(ctx context.Context) error {
	for _, shard := range p.saleShards() {
		if err := shard.Healthy(ctx); err != nil {
			return err
		}
	}
	if p.shards == nil && p.nodes != nil {
		if err := p.Node().ping(ctx); err != nil {
			return fmt.Errorf("%s: %w", p.Node().Name, err)
		}
	}
	return nil
}

// Variables are those of all parts, and lead straight to them.
func (s *Stack) Variables() map[string]string {
	variables := map[string]string{}
	for _, p := range s.members {
		maps.Copy(variables, p.Variables(p.location))
	}
	return variables
}

// variableFor returns a variable as caller is told it, which starts a proxy if it leads to another part.
func (s *Stack) variableFor(caller *Part, name string) (value string, found bool, err error) {
	at := slices.IndexFunc(s.members, func(p *Part) bool { return p != caller && p.IsAddress(name) })
	if at < 0 {
		value, found = s.Variables()[name]
		fromRun, isRun := (*caller.runVariables.Load())[name]
		return cmp.Or(value, fromRun), found || isRun, nil
	}
	location, err := s.members[at].locationFor(caller)
	if err != nil {
		return "", false, err
	}
	return s.members[at].Variables(location)[name], true, nil
}

func (p *Part) close() {
	p.mu.Lock()
	routes := p.routes
	p.routes = nil
	p.mu.Unlock()
	for _, listener := range routes {
		listener.Close()
	}
	if p.shards != nil {
		p.shards[0].close()
	}
}
