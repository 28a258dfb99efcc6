// Package chaos breaks parts of a running sale on schedule, confirms that each fault landed, and heals it.
package chaos

import (
	"context"
	"slices"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/internal/service/part"
	"seckillctl/scenarios"
)

// Kind is one way to break a part.
type Kind struct {
	Name, About string

	length time.Duration  // if the scenario gives none
	lag    *time.Duration // the default, if the kind takes one

	on         []part.Type     // the types that it is for; nil for all
	alsoOn     []part.Type     // further types, for a fault that names its part
	topologies []part.Topology // if set, it is only for a Redis that was started as one of these
	needs      need
	kills      bool
	failsOver  bool // on Redis it may get a replica promoted

	inject func(context.Context, *stack.Part, scenarios.Fault) (Injection, error)
}

// need is what a kind works through.
type need int

const (
	aProcess need = iota + 1
	aProxy        // on the way to the part
	anyLink       // to the part or from it
	anAddress
)

var (
	redisOnly = []part.Type{part.Redis}
	brokers   = []part.Type{part.RabbitMQ, part.NATS, part.Kafka, part.Streams}
	databases = []part.Type{part.MySQL, part.Postgres, part.SQLite}
)

// referenceStorm is what a storm on the reference stack draws from. A change would give each seed another storm.
var referenceStorm = []Kind{
	redisMasterKill, redisMasterPause, redisReplicaKill, redisShardLoss, redisWipe,
	redisReplyDrop, redisLatency, redisScriptFlush,
	queueKill, queuePause, queueAckDrop, serverKill, serverPause, workerKill, dbKill, dbLatency,
}

// Kinds lists them all.
var Kinds = slices.Concat(referenceStorm, []Kind{dbReplyDrop, anyKill, anyPause, anyLatency, anyReplyDrop, partition})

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
