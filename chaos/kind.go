// Package chaos breaks parts of a running sale on schedule, confirms that each fault landed, and heals it.
package chaos

import (
	"context"
	"slices"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

// Kind is one way to break the reference stack.
type Kind struct {
	Name, About string

	length     time.Duration  // if the scenario gives none
	lag        *time.Duration // the default, if the kind takes one
	topologies []string       // nil for all
	dbServer   bool           // needs a database that is a node, which SQLite is not
	link       bool           // works through the proxies
	failsOver  bool           // may get a replica promoted
	inject     func(context.Context, *stack.Stack, scenarios.Fault) (Injection, error)
}

// Kinds lists them all.
var Kinds = []Kind{
	redisMasterKill, redisMasterPause, redisReplicaKill, redisShardLoss, redisWipe,
	redisReplyDrop, redisLatency, redisScriptFlush,
	queueKill, queuePause, queueAckDrop, serverKill, serverPause, workerKill, dbKill, dbLatency,
}

// Injection is a fault in effect. If Inject returns an error, the fault is not confirmed, but Heal is still called.
type Injection struct {
	Node string
	// Promotion, if set, returns once a replica has taken over. The fault lasts at least until then.
	Promotion func(context.Context) error
	// Confirm, if set, is asked just before the healing whether the fault has had its effect.
	Confirm func() error
	// Unchecked says that nothing confirms the fault, so that only its trace can show that it landed.
	Unchecked bool
	// Heal, if set, undoes the fault. It gives up by itself, since not even an interrupt ends it.
	Heal func(context.Context) error
}

func findKind(name string) (Kind, bool) {
	at := slices.IndexFunc(Kinds, func(kind Kind) bool { return kind.Name == name })
	if at < 0 {
		return Kind{}, false
	}
	return Kinds[at], true
}

func (k Kind) worksOn(topology string) bool {
	return k.topologies == nil || slices.Contains(k.topologies, topology)
}

func (k Kind) worksWith(db string) bool { return !k.dbServer || db != "sqlite" }

// kindsOn lists the kinds that a stack can have.
func kindsOn(parts scenarios.Stack) []Kind {
	return slices.DeleteFunc(slices.Clone(Kinds), func(k Kind) bool {
		return !k.worksOn(parts.Redis) || !k.worksWith(parts.DB)
	})
}

var replicatedTopologies = []string{"sentinel", "cluster"}
