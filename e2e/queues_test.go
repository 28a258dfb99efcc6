package e2e

import (
	"os"
	"testing"

	"seckillctl/internal/platform/rabbitnode"
	"seckillctl/internal/platform/testenv"
)

func userWithQueue(t *testing.T, queue string) *user {
	if _, err := rabbitnode.Program(); err != nil && queue == "rabbitmq" {
		testenv.Missing(t, "rabbitmq-server", "rabbitmq-server")
	}
	u := userWithRedis(t)
	u.write("light.yaml", light)
	return u
}

func TestSoakTheReferencePassesTheQueueFaultsOnEachBroker(t *testing.T) {
	for queue, part := range map[string][]string{
		"rabbitmq": {"RabbitMQ "}, "redis-streams": {"Redis Streams"}, "kafka": {"Kafka", "experimental", "fake"},
	} {
		t.Run(queue, func(t *testing.T) {
			t.Parallel()
			u := userWithQueue(t, queue)
			u.run(exitPass, "chaos", "light.yaml", "--queue", queue, "--fault", "queue-ack-drop@1s+2s",
				"--fault", "queue-pause@4s+2s", "--fault", "queue-kill@6500ms+200ms").
				result().wantNoneMissing().wantLanded("queue-ack-drop", "queue-pause", "queue-kill")
			wantInOrder(t, u.report().Run.Parts["queue"], part)
			for _, line := range []string{"messages came again", "publishing works again"} {
				wantInOrder(t, u.read("runs/latest/logs/worker.log"), []string{line})
			}
		})
	}
}

// Erlang's helpers leave the process group, and a stopped broker cannot end them.
func TestSIGKILLLeavesNothingOfAPausedRabbitMQ(t *testing.T) {
	t.Parallel()
	u := userWithQueue(t, "rabbitmq")
	run := u.start("chaos", "light.yaml", "--queue", "rabbitmq", "--fault", "queue-pause@200ms+1m").
		awaitPhase("inject")
	if u.nodes()["rabbitmq"] == nil {
		t.Errorf("no RabbitMQ among %v", u.nodes())
	}
	u.must(run.command.Process.Kill())
	run.wait(-1)
	u.awaitNoLeftovers()
}

func TestAMissingBrokerNamesItsPackage(t *testing.T) {
	t.Parallel()
	u, programs := newUser(t), t.TempDir()
	u.env = []string{"PATH=" + programs}
	u.run(exitCannotRun, "run", "--queue", "redis-streams").complains("apt-get install redis-server")
	u.must(os.Symlink(testenv.Program(t, "redis-server", "redis-server"), programs+"/redis-server"))
	u.run(exitCannotRun, "run", "--queue", "rabbitmq").complains("apt-get install rabbitmq-server")
}
