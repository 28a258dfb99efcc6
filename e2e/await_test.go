package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"time"
)

func (u *user) eventually(what func() string, holds func() bool) {
	u.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.Fatalf("waited a minute for %s", what())
		}
	}
}

func (u *user) awaitFile(name string) {
	u.Helper()
	u.eventually(func() string { return name }, func() bool {
		_, err := os.Stat(u.path(name))
		return err == nil
	})
}

func (u *user) awaitNoLeftovers() {
	u.Helper()
	what := func() string { return fmt.Sprint("the end of ", u.leftovers()) }
	u.eventually(what, func() bool { return u.leftovers() == nil })
}

// awaitClock is for a condition that is itself a time: a deadline or a start that the test gave to the program.
func awaitClock(moment time.Time) { time.Sleep(time.Until(moment)) }

// progressLine is the name of a phase or an event, its time in seconds, and its status.
var progressLine = regexp.MustCompile(`(?m)^(\S.*?) +(\d+\.\d)s  (.*)$`)

// awaitPhase returns once the progress shows the phase, or an event such as inject, with the tokens in its status.
func (i *invocation) awaitPhase(name string, tokens ...string) *invocation {
	i.Helper()
	return i.awaitPhaseAt(name, 0, tokens...)
}

// awaitPhaseAt also waits until the phase has lasted so long by the program's own clock.
func (i *invocation) awaitPhaseAt(name string, elapsed time.Duration, tokens ...string) *invocation {
	i.Helper()
	what := func() string { return fmt.Sprintf("%s at %s with %q in:\n%s", name, elapsed, tokens, &i.stderr) }
	i.eventually(what, func() bool {
		return slices.ContainsFunc(progressLine.FindAllStringSubmatch(i.stderr.String(), -1), func(line []string) bool {
			seconds, _ := strconv.ParseFloat(line[2], 64) // a number, by the pattern
			return line[1] == name && seconds >= elapsed.Seconds() && mentions(line[3], tokens...)
		})
	})
	return i
}

// awaitTargetFile returns the target file of `serve`, which names it last, once it is serving.
func (i *invocation) awaitTargetFile() string {
	i.Helper()
	command := regexp.MustCompile(`--target (\S+)\n`)
	i.eventually(i.stderr.String, func() bool { return command.MatchString(i.stdout.String()) })
	return command.FindStringSubmatch(i.stdout.String())[1]
}
