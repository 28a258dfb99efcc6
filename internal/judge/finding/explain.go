package finding

import (
	"fmt"
	"slices"
	"strings"

	"seckillctl/internal/judge/phrase"
)

// Flaw names the kind of mistake that a finding shows.
type Flaw string

// suspect is a failed trial, with the calls around it.
type suspect struct {
	*Hunt
	Trial
	call  Call // that the trial broke
	first Call // of the window
}

// pattern is a flaw that is known by its calls and symptoms.
type pattern struct {
	flaw Flaw
	// cause returns "" if the pattern does not fit.
	cause func(suspect) string
	fix   string
}

// patterns are tried in this order. The last fits everything.
var patterns = []pattern{
	{"exits", exits, "Catch the error and connect again, or set restart: always if a supervisor restarts it."},
	{"resend", mistakesResend, "Store the buy's key in the same transaction or script as its order, under a unique key, " +
		"and answer a repeat from that record."},
	{"early-unlock", unlocksEarly, "If a lock guards the check, keep it until this call has returned: take it outside " +
		"the transaction, and not inside a @Transactional method. Or let the store itself refuse the second request."},
	{"check-then-update", racesOn(LastUnit),
		"Check and deduct in one step: one Lua script, or UPDATE ... WHERE stock >= quantity with a check of the changed rows."},
	{"lost-update", racesOn(OtherBuyer), "Let the store work out the new value, as with UPDATE ... SET stock = stock - 1, " +
		"or lock what you read. In a queue, remove only the messages that you have read."},
	{"check-then-insert", racesOn(SameBuyer),
		"Let the store refuse the second order: a unique key on the sale and the buyer, or one Lua script."},
	{"state-race", racesOn(""),
		"Change the state with UPDATE ... WHERE state = 'unpaid', and go on only if a row was changed."},
	{"doubt-as-refusal", refusesInDoubt,
		"When a reply is lost, answer that the result is unknown, or look the order up before you answer."},
	{"redelivery", handlesTwice,
		"Give each message an id with a unique key, and store it in the same transaction as the message's effect."},
	{"retry", retries,
		"Send an id with the call, so that the store can ignore a repeat; or do not send the call again."},
	{"early-acknowledgement", acknowledgesEarly, "Acknowledge after the commit."},
	{"no-acknowledgement", neverAcknowledges,
		"Use acknowledgements, or a list of messages in progress, and remove a message only after the commit."},
	{"abandoned-message", abandonsMessage,
		"Take up unacknowledged messages again, at the start and after each error."},
	{"early-answer", answersEarly, "Answer only after the order is in a store or a durable queue."},
	{"hidden-error", hidesError, "When a call fails, answer with an error. Look for a catch block that only writes a log."},
	{"two-writes", writesTwice,
		"Write both in one transaction or script. If they are in two stores, write a record with the first (an outbox), " +
			"and let a background job finish or undo it."},
	{"other", func(s suspect) string {
		return fmt.Sprintf("A %s goes wrong if %s is interrupted at %s.", s.call.Action, s.call.From, name(s.call))
	}, "Make this step safe to interrupt and to repeat."},
}

// diagnose returns the first pattern that fits a failed trial, in a window that starts at a call.
func (h *Hunt) diagnose(t Trial, firstCall int) (p pattern, cause string) {
	for _, p = range patterns {
		if cause = p.cause(suspect{h, t, h.Call(t.Call), h.Call(firstCall)}); cause != "" {
			break
		}
	}
	return p, cause
}

func (h *Hunt) explain(f *Finding, witness Trial) {
	p, cause := h.diagnose(witness, f.Calls[0])
	f.Flaw, f.Cause, f.Fix = p.flaw, cause, p.fix
	told := "the buyer is told " + quoted(witness.Told)
	if witness.RivalTold != "" {
		told = fmt.Sprintf("the two requests are told %s and %s", quoted(witness.Told), quoted(witness.RivalTold))
	}
	f.Shown = fmt.Sprintf("When %s, %s. Afterwards, %s.", h.Describe(witness), told, strings.Join(witness.Evidence, "; "))
	if witness.Note != "" {
		f.Shown += " " + phrase.Sentence(witness.Note)
	}
	f.Explanation = strings.Join([]string{f.Cause, f.Shown, f.Fix}, " ")
}

func quoted(outcome string) string {
	if outcome == "unknown" || outcome == "not_sent" {
		return "nothing clear"
	}
	return `"` + outcome + `"`
}

func name(c Call) string { return c.Command + " on " + c.To }

func is(effects ...Effect) func(Call) bool {
	return func(c Call) bool { return slices.Contains(effects, c.Effect) }
}

func (s suspect) violates(ids ...string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return slices.Contains(s.Invariants, id) })
}

// ranAgain returns the first call of the broken call's action that matches, and that ran more often than usual.
func (s suspect) ranAgain(matches func(Call) bool) (Call, bool) {
	for _, id := range s.Repeated {
		if c := s.Hunt.Call(id); matches(c) {
			return c, true
		}
	}
	return Call{}, false
}

func exits(s suspect) string {
	if s.Exited == "" {
		return ""
	}
	return fmt.Sprintf("%s exits when %s fails.", s.Exited, name(s.call))
}

func mistakesResend(s suspect) string {
	switch {
	case s.Variant != Resend:
		return ""
	case s.violates("no-lost-order"):
		return fmt.Sprintf("%s takes a repeated buy for done, although the first got no further than %s.",
			s.call.From, name(s.call))
	}
	return fmt.Sprintf("%s does not recognise a repeated buy, although the first has reached %s.", s.call.From, name(s.call))
}

// meanwhile says what the rival of a failed race could do.
func (s suspect) meanwhile() string {
	switch s.Variant {
	case LastUnit:
		return "another buyer can take the same unit"
	case OtherBuyer:
		return "another buyer can make a change that is then lost"
	case SameBuyer:
		return "a second request of the same buyer can pass the same check"
	}
	return "another request can change the same order"
}

// unlocksEarly fits a window that opens only after the reply to the previous call.
func unlocksEarly(s suspect) string {
	if !s.HoldsCall || s.first.ID != s.call.ID {
		return ""
	}
	return fmt.Sprintf("After %s has sent %s, and before that has taken effect, %s.",
		s.call.From, name(s.call), s.meanwhile())
}

// racesOn fits any rival if it is given none.
func racesOn(rival Variant) func(suspect) string {
	return func(s suspect) string {
		if s.Kind != Race || rival != "" && s.Variant != rival {
			return ""
		}
		first := s.first
		if first.Action != s.call.Action { // a payment against a cancellation, of which the other side comes first
			first = s.call
		}
		write, found := s.after(first, is(Writes, Commits, Publishes))
		if insert, inserts := s.after(first, func(c Call) bool { return c.Command == "INSERT" }); inserts && rival == SameBuyer {
			write = insert
		}
		if found && first.Effect == Reads {
			return fmt.Sprintf("%s reads (%s) and writes (%s) in two steps, and between them %s.",
				first.From, name(first), name(write), s.meanwhile())
		}
		return fmt.Sprintf("After %s has run %s, %s.", first.From, name(first), s.meanwhile())
	}
}

func refusesInDoubt(s suspect) string {
	tookEffect := s.violates("no-phantom-order", "payment-final") ||
		s.call.Action == Cancellation && s.violates("no-lost-order")
	if s.Kind != ReplyLost || IsSuccess(s.Told) || s.Told == "unknown" || !tookEffect {
		return ""
	}
	return fmt.Sprintf("%s refuses the %s when the reply to %s is lost, although that call has taken effect.",
		s.call.From, s.call.Action, name(s.call))
}

func hidesError(s suspect) string {
	awaited := !s.call.Background && !s.call.NoReply && (s.Kind == RequestLost || s.Kind == ReplyLost)
	if !awaited || !IsSuccess(s.Told) || !s.violates("no-lost-order", "payment-final", "cancellation-final") {
		return ""
	}
	return fmt.Sprintf("%s tells the buyer that the %s has worked, although one of its calls to %s has failed.",
		s.call.From, s.call.Action, s.call.To)
}

// doubles reports symptoms that an effect has if it happens twice.
func (s suspect) doubles() bool {
	return s.violates("one-order-per-user", "no-phantom-order", "unique-order-id", "counts-reconcile",
		"units-per-user", "one-charge-per-order") &&
		!s.violates("no-lost-order")
}

func handlesTwice(s suspect) string {
	_, publishedAgain := s.ranAgain(is(Publishes))
	write, wroteAgain := s.ranAgain(func(c Call) bool {
		_, isConsumer := s.upTo(c, is(Receives))
		return (isConsumer || c.Background) && c.Effect == Commits
	})
	_, receivedAgain := s.ranAgain(is(Receives))
	// A message that is claimed back comes through another call, so a restart or a lost acknowledgement counts too.
	again := publishedAgain || receivedAgain || s.Kind == Crash || s.call.Effect == Acknowledges ||
		s.Kind == RequestLost && s.call.Background && write.ID < s.call.ID // a job starts again after an error
	if !wroteAgain || !again || !s.doubles() {
		return ""
	}
	return fmt.Sprintf("When %s takes up a message or a job for the second time, it runs %s again, which takes effect twice.",
		write.From, name(write))
}

func retries(s suspect) string {
	if _, again := s.ranAgain(func(c Call) bool { return c.ID == s.call.ID }); s.Kind != ReplyLost || !again || !s.doubles() {
		return ""
	}
	return fmt.Sprintf("%s sends %s again when its reply is lost, and the first call has already taken effect.",
		s.call.From, name(s.call))
}

func acknowledgesEarly(s suspect) string {
	ack, acknowledged := s.upTo(s.call, is(Acknowledges))
	if !acknowledged {
		return ""
	}
	commit, found := s.after(ack, is(Commits))
	if !found {
		return ""
	}
	// A part may both forward a message and consume it. The commit is then the work of the later delivery.
	if receive, received := s.upTo(commit, is(Receives)); received {
		ack, acknowledged = s.after(receive, func(c Call) bool { return c.Effect == Acknowledges && c.To == receive.To })
		if !acknowledged || ack.ID > commit.ID {
			return ""
		}
	}
	return fmt.Sprintf("%s acknowledges the message (%s) before it commits the change (%s).",
		ack.From, name(ack), name(commit))
}

func neverAcknowledges(s suspect) string {
	receive, received := s.upTo(s.call, is(Receives))
	if !received {
		return ""
	}
	if _, acknowledged := s.after(receive, is(Acknowledges)); acknowledged {
		return ""
	}
	return fmt.Sprintf("%s receives the message (%s) and never acknowledges it, so nothing brings it back if %[1]s "+
		"fails before its commit.", receive.From, name(receive))
}

func abandonsMessage(s suspect) string {
	receive, received := s.upTo(s.call, is(Receives))
	if !received || !s.Stuck {
		return ""
	}
	return fmt.Sprintf("%s does not return to a message that it has received (%s) and not acknowledged.",
		receive.From, name(receive))
}

func answersEarly(s suspect) string {
	_, isConsumer := s.upTo(s.call, is(Receives))
	if isConsumer || !s.violates("no-lost-order") || !s.call.Background && !s.call.NoReply {
		return ""
	}
	return fmt.Sprintf(`%s tells the buyer "won" without knowing that %s has worked.`, s.call.From, name(s.call))
}

func writesTwice(s suspect) string {
	// A lost request, or a crash before a call, comes after the write that is left alone.
	at := s.call
	first, found := s.upTo(at, func(c Call) bool {
		return is(Commits, Publishes)(c) && (c.ID < at.ID || s.Kind != RequestLost && s.Variant != Before)
	})
	if !found {
		return ""
	}
	second, found := s.after(first, is(Commits, Publishes))
	if !found {
		return ""
	}
	changes := name(first) + ", and then " + name(second)
	if name(first) == name(second) {
		changes = fmt.Sprintf("%s, in call %d and then in call %d", name(first), first.ID, second.ID)
	}
	return fmt.Sprintf("%s makes two separate changes (%s), and nothing finishes or undoes the first "+
		"if the second never comes.", first.From, changes)
}
