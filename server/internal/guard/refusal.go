package guard

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Refusal says why a caller was refused. All callers get the same few values, so do not change one.
type Refusal struct {
	Rule, Detail string
	Status       int
}

var refusals = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "seckill_guard_refusals_total", Help: "Requests that a guard refused.",
}, []string{"rule"})

var (
	banned = newRule("ban", http.StatusForbidden,
		"this account is banned")
	deniedAddress = newRule("denied-address", http.StatusForbidden,
		"buying from this address is not allowed")
	deniedAgent = newRule("denied-agent", http.StatusForbidden,
		"buying with this program is not allowed")
	tooManyAccounts = newRule("accounts-per-device", http.StatusForbidden,
		"too many accounts have used this device")
	buyerLimit = newRule("per-buyer", http.StatusTooManyRequests,
		"too many requests from this account; slow down")
	addressLimit = newRule("per-address", http.StatusTooManyRequests,
		"too many requests from this address; slow down")
	overallLimit = newRule("overall", http.StatusTooManyRequests,
		"too many people are buying; try again shortly")
	badLink = newRule("link-invalid", http.StatusForbidden,
		"the link is missing, or not made for this buyer and sale; get a new one")
	expiredLink = newRule("link-expired", http.StatusForbidden,
		"the link has expired; get a new one")
	spentLink = newRule("link-spent", http.StatusForbidden,
		"the link has been used; get a new one")
	uncheckedLink = newRule("link-unchecked", http.StatusServiceUnavailable,
		"the link cannot be checked now; try again with a new one")
)

type rule struct {
	Refusal
	count prometheus.Counter
}

func newRule(name string, status int, detail string) *rule {
	return &rule{Refusal{name, detail, status}, refusals.WithLabelValues(name)}
}

func (r *rule) refuse() *Refusal {
	r.count.Inc()
	return &r.Refusal
}
