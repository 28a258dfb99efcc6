package stack

import (
	"context"
	"fmt"
	"net"
	"os"
	"runtime/debug"
	"strconv"
	"time"

	"seckillctl/internal/platform/wait"

	"github.com/alicebob/miniredis/v2"
	nats "github.com/nats-io/nats-server/v2/server"
)

// ChildCommand is the hidden subcommand by which the stack runs this program as one of its parts.
const ChildCommand = "internal-child"

// RunChild implements ChildCommand.
func RunChild(ctx context.Context, part, argument string) error {
	switch part {
	case "janitor":
		return runJanitor(argument)
	case "nats":
		return runNATS(ctx, argument)
	case "kfake":
		return runKfake(ctx, argument)
	case "miniredis":
		return runMiniredis(ctx, argument)
	}
	return fmt.Errorf("there is no child program called %q", part)
}

// The variables that give NATS its account, which must stay off the command line.
const natsUser, natsPassword = "SECKILL_CHILD_USER", "SECKILL_CHILD_PASSWORD"

// runNATS keeps its data in the working folder.
func runNATS(ctx context.Context, port string) error {
	number, err := strconv.Atoi(port)
	if err != nil {
		return err
	}
	broker, err := nats.NewServer(&nats.Options{
		Host: loopback, Port: number, JetStream: true, StoreDir: ".", NoSigs: true, Logtime: true,
		Username: os.Getenv(natsUser), Password: os.Getenv(natsPassword),
	})
	if err != nil {
		return err
	}
	broker.ConfigureLogger()
	broker.Start()
	<-ctx.Done()
	broker.Shutdown()
	return nil
}

func runMiniredis(ctx context.Context, port string) error {
	emulator := miniredis.NewMiniRedis()
	if err := emulator.StartAddr(net.JoinHostPort(loopback, port)); err != nil {
		return err
	}
	defer emulator.Close()
	const tick = 100 * time.Millisecond
	for wait.Sleep(ctx, tick) {
		emulator.FastForward(tick) // its keys expire only when told that time has passed
	}
	return nil
}

func moduleVersion(path string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if module.Path == path {
				return module.Version
			}
		}
	}
	return "of unknown version"
}
