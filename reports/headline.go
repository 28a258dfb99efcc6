package reports

import (
	"fmt"
	"slices"
	"strings"

	"seckillctl/internal/judge"
	"seckillctl/internal/judge/phrase"
)

// headline is the reason for the verdict, in one sentence.
func (r *Report) headline() string {
	if violation := r.judged().WorstViolation(); violation != "" {
		return violation + r.faultsClause(", in a run with ") + "."
	}
	if r.Verdict == Pass && r.Orders.Read {
		return fmt.Sprintf("%s of %s units were sold, and every winner has an order%s%s.",
			phrase.Comma(r.sold()), phrase.Comma(r.Stock.Initial), r.faultsClause(", even with "),
			r.errorsClause())
	}
	return phrase.Sentence(r.Reasons[0])
}

// causesAfterHeadline leaves out a cause that is the headline itself.
func (r *Report) causesAfterHeadline() []string {
	return slices.DeleteFunc(r.judged().LeadingCauses(), func(sentence string) bool { return sentence == r.headline() })
}

// reasonsAfterCauses leaves out a reason that a leading cause has already given.
func (r *Report) reasonsAfterCauses() []string {
	given := r.judged().LeadingCauses()
	return slices.DeleteFunc(slices.Clone(r.Reasons), func(reason string) bool {
		return slices.Contains(given, phrase.Sentence(reason))
	})
}

// errorsClause keeps a pass from hiding that many buyers got no answer.
func (r *Report) errorsClause() string {
	if percent, _ := r.judged().ErrorPercent(); percent >= 1 {
		return fmt.Sprintf(". %.0f%% of the requests got no clear answer or could not be sent", percent)
	}
	return ""
}

func (r *Report) faultsClause(lead string) string {
	const mostNamed = 2
	landed := slices.DeleteFunc(slices.Clone(r.Faults), func(f judge.Fault) bool { return !f.Landed })
	switch {
	case len(landed) == 0:
		return ""
	case len(landed) > mostNamed:
		return fmt.Sprintf("%s%d faults", lead, len(landed))
	}
	return lead + strings.Join(phrase.Each(landed, judge.Fault.Name), " and ")
}
