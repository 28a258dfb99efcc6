package redisurl

import (
	"context"
	"errors"
	"net"

	"github.com/redis/go-redis/v9"
)

// sendOnce keeps a Cluster client from resending a command that may have run. go-redis has one setting, MaxRedirects,
// both for that and for following MOVED and ASK, which is safe and must go on.
func sendOnce(cluster *redis.ClusterClient) *redis.ClusterClient {
	cluster.OnNewNode(func(node *redis.Client) { node.AddHook(nodeHook{}) })
	cluster.AddHook(clusterHook{})
	return cluster
}

// lostReply hides its cause from go-redis, which resends after the errors that it knows. So it must not unwrap.
type lostReply struct{ cause error }

func (e lostReply) Error() string { return e.cause.Error() }

// hideLostReply leaves alone an answer from Redis, and the errors that come before anything is sent.
func hideLostReply(err error) error {
	_, answered := errors.AsType[redis.Error](err)
	_, hidden := errors.AsType[lostReply](err)
	failure, _ := errors.AsType[*net.OpError](err)
	unsent := failure != nil && failure.Op == "dial" || errors.Is(err, redis.ErrClosed)
	if err == nil || answered || hidden || unsent {
		return err
	}
	return lostReply{err}
}

// noHook changes nothing. A hook embeds it for the calls that it has no interest in.
type noHook struct{}

func (noHook) DialHook(next redis.DialHook) redis.DialHook { return next }

func (noHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

// nodeHook lies between the Cluster client's loop over a single command and each node.
type nodeHook struct{ noHook }

func (nodeHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, command redis.Cmder) error { return hideLostReply(next(ctx, command)) }
}

// ProcessPipelineHook covers a single command after ASK, which goes in a pipeline with ASKING.
func (nodeHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, commands []redis.Cmder) error {
		for _, command := range commands {
			command.SetErr(nil) // an earlier redirect error would otherwise say that nothing ran
		}
		return hideLostReply(next(ctx, commands))
	}
}

// clusterHook lies between the caller and the Cluster client.
type clusterHook struct{ noHook }

func (clusterHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, command redis.Cmder) error {
		err := next(ctx, command)
		if lost, ok := errors.AsType[lostReply](err); ok {
			return lost.cause
		}
		return err
	}
}

// ProcessPipelineHook marks the commands, since a pipeline is queued again before a node's hook sees its error.
// A single command cannot be marked so: where it spans nodes, go-redis needs its own type to join the replies.
func (clusterHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, commands []redis.Cmder) error {
		marked := make([]redis.Cmder, len(commands))
		for i, command := range commands {
			marked[i] = &noRetry{command}
		}
		return next(ctx, marked)
	}
}

type noRetry struct{ redis.Cmder }

func (*noRetry) NoRetry() bool { return true }
