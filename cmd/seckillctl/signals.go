package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// sameInterrupt is the time in which a second signal is the first one again: timeout and make pass on what the
// process group has already got.
const sameInterrupt = 500 * time.Millisecond

// interruptible returns a context that the first Ctrl-C ends. A second ends the program at once, and the janitor
// stops the nodes.
func interruptible() context.Context {
	endings, survived := []os.Signal{os.Interrupt, syscall.SIGTERM}, []os.Signal{syscall.SIGPIPE}
	if !signal.Ignored(syscall.SIGHUP) { // to listen for it would undo nohup
		endings, survived = append(endings, syscall.SIGHUP), append(survived, syscall.SIGHUP)
	}
	// Caught and not ignored, since the user's commands would inherit an ignored signal.
	signal.Notify(make(chan os.Signal, 1), survived...)
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	context.AfterFunc(ctx, func() { time.AfterFunc(sameInterrupt, stop) })
	return ctx
}

// endWithReader is for a command that has nothing to heal or store, so that `| head` ends it at once.
func endWithReader() { signal.Reset(syscall.SIGPIPE) }
