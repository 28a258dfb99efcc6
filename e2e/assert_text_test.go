package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// mentions reports whether a message holds all the tokens, in any order. A token is what a reader acts on or searches
// for: a file, a key, a flag, a value, or one key word. It must stand on its own, so 20 is not found in 120.
func mentions(message string, tokens ...string) bool {
	wordAtStart, wordAtEnd := regexp.MustCompile(`^\w`), regexp.MustCompile(`\w$`)
	for _, token := range tokens {
		pattern := regexp.QuoteMeta(token)
		if wordAtStart.MatchString(token) {
			pattern = `\b` + pattern
		}
		if wordAtEnd.MatchString(token) {
			pattern += `\b`
		}
		if !regexp.MustCompile(pattern).MatchString(message) {
			return false
		}
	}
	return true
}

func TestMentionsWantsEveryTokenWhole(t *testing.T) {
	const message = `sale.yaml:12: --qps: 120 is not "max"`
	if !mentions(message, `"max"`, "120", "--qps", "sale.yaml:12") {
		t.Error("tokens that are there were not found")
	}
	for _, token := range []string{"20", "12 ", "sale.yaml:1", "--qp", "absent"} {
		if mentions(message, "--qps", token) {
			t.Errorf("%q was found", token)
		}
	}
}

// complains expects the tokens on stderr. They must share a line, unless the message that ended the command has them.
func (i *invocation) complains(tokens ...string) *invocation {
	i.Helper()
	said := i.stderr.String()
	_, last, _ := strings.Cut("\n"+said, "\nseckillctl: ")
	holds := func(message string) bool { return mentions(message, tokens...) }
	if !slices.ContainsFunc(append(strings.Split(said, "\n"), last), holds) {
		i.Errorf("%v: want a message with %q in:\n%s", i.command.Args[1:], tokens, said)
	}
	return i
}

// refusals lists bad commands, each with the tokens that its message must hold.
type refusals map[string][]string

// wantRefused runs each command, after the prefix.
func (u *user) wantRefused(prefix string, commands refusals) {
	u.Helper()
	for command, tokens := range commands {
		u.run(exitBadInput, strings.Fields(prefix+" "+command)...).complains(tokens...)
	}
}

// printsLine expects a line on stdout with all the tokens.
func (i *invocation) printsLine(tokens ...string) *invocation {
	i.Helper()
	holds := func(line string) bool { return mentions(line, tokens...) }
	if !slices.ContainsFunc(strings.Split(i.stdout.String(), "\n"), holds) {
		i.Errorf("%v: want a line with %q in:\n%s", i.command.Args[1:], tokens, &i.stdout)
	}
	return i
}

// prints expects the texts on stdout, in this order. They are names and figures, never sentences.
func (i *invocation) prints(texts ...string) *invocation {
	i.Helper()
	wantInOrder(i.T, i.stdout.String(), texts)
	return i
}

// showsProgress expects the names of phases and figures on stderr, in this order.
func (i *invocation) showsProgress(texts ...string) *invocation {
	i.Helper()
	wantInOrder(i.T, i.stderr.String(), texts)
	return i
}

func wantInOrder(t *testing.T, all string, texts []string) {
	t.Helper()
	rest := all
	for _, text := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			t.Fatalf("want %q, in the order of %q, in:\n%s", text, texts, all)
		}
	}
}
