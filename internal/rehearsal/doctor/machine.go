package doctor

import (
	"strings"
	"syscall"

	"seckillctl/chaos/stack"
	"seckillctl/internal/load"
)

func (e *exam) checkDescriptors() {
	const subject = "open files"
	connections := e.scenario.Client.Connections
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		e.add(subject, notReadable(err.Error(), "look at `ulimit -n`"))
	} else if err := load.CheckDescriptors(connections); err != nil {
		found, advice, _ := strings.Cut(err.Error(), "; ")
		e.add(subject, fail(found, advice))
	} else {
		e.add(subject,
			ok("this machine's limit is %d, enough for the default of %d connections", limit.Cur, connections))
	}
}

func (e *exam) checkInstalledRedis() {
	const subject = "installed Redis"
	if program, err := stack.RedisProgram(); err == nil {
		e.add(subject, ok("%s", program))
	} else {
		e.add(subject, warn("Redis is not installed, so the reference stack needs Docker; "+
			"without Docker it emulates Redis, and has no faults, Sentinel or Cluster",
			"install redis-server or valkey-server, and put it on the PATH"))
	}
}
