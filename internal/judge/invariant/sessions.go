package invariant

import "seckillctl/internal/evidence/history"

// RemoveSessions is the advice for a service that allows a buyer only one session.
const RemoveSessions = "if a new login ends the earlier one, remove sessions from the target file"

// firstSession counts the buys that were sent with the oldest of each buyer's logins.
type firstSession struct{ rejected, served, rejectedInLast int }

func (s *firstSession) add(r *history.Request, sessions int) {
	if sessions < 2 {
		return
	}
	switch isFirst := r.Seq%int64(sessions) == 0; {
	case r.Outcome == history.Rejected && isFirst:
		s.rejected++
	case r.Outcome == history.Rejected && r.Seq%int64(sessions) == int64(sessions-1):
		s.rejectedInLast++
	case isFirst && (r.Outcome == history.Won || r.Outcome == history.Queued || r.Outcome == history.Duplicate):
		s.served++
	}
}

// unlessSessionEnded is for a limit on one buyer, which two clicks cannot break if one of them is always logged out.
func unlessSessionEnded(judge func(*facts) Result) func(*facts) Result {
	const telling = 10
	return func(f *facts) Result {
		result := judge(f)
		if s := f.firstSession; result.Status == Held && s.served == 0 && s.rejected >= telling+2*s.rejectedInLast {
			return unknown("no buy in a buyer's first session won, and %d were rejected; %s", s.rejected, RemoveSessions)
		}
		return result
	}
}
