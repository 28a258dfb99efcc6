package load

import (
	"fmt"
	"syscall"

	"seckillctl/scenarios"
)

// Connections is what a scenario needs CheckDescriptors for: the people's, and those of bots, late payers and
// requests that are sent twice.
func Connections(s scenarios.Scenario) int {
	connections := s.Client.Connections
	if bots := s.Crowd.Bots; bots.Clients > 0 {
		connections += bots.Clients*botConnections(bots) + followUpConnections
	}
	if s.Crowd.PaysLate > 0 {
		connections += followUpConnections
	}
	if s.Crowd.Resends > 0 {
		connections += s.Client.Connections
	}
	if followsUpTwice(s.Crowd) {
		connections += 2 * followUpConnections
	}
	return connections
}

// CheckDescriptors refuses more connections than this process may open.
func CheckDescriptors(connections int) error {
	const others = 2*followUpConnections + 128 // probes, logs, child processes and follow-up connections
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return err
	}
	if need := uint64(connections + others); limit.Cur < need {
		return fmt.Errorf("%d connections need %d open files, but the limit is %d; "+
			"raise it with `ulimit -n %d`, or lower --connections",
			connections, need, limit.Cur, need)
	}
	return nil
}
