package draft

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// role is the key of the target file under which a call stands, or "" if it is left out.
type role string

const (
	login      role = "login"
	prepare    role = "prepare"
	buy        role = "buy"
	poll       role = "poll"
	payPrepare role = "pay.prepare"
	pay        role = "pay"
	cancel     role = "cancel"
	noise      role = "noise" // only as a hint
)

var methods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

// hints are the words by which routes say what they do.
var hints = []struct {
	role  role
	words *regexp.Regexp
}{
	{noise, regexp.MustCompile(`^(logout|signout|track(ing)?|analytics|collect|beacon|metrics|telemetry|logs?|rum|` +
		`heartbeat)$`)},
	{login, regexp.MustCompile(`^((do)?login|logon|signin|sessions?|authenticate|oauth2?)$|登录`)},
	{cancel, regexp.MustCompile(`^(cancel(l?ation)?|refund)$|取消`)},
	{pay, regexp.MustCompile(`^(pay|payments?|charges?)$|支付`)},
	{poll, regexp.MustCompile(`^(result|status|poll)$|结果`)},
	{prepare, regexp.MustCompile(`^(carts?|basket|path|link|exposer|captcha|verify|address|shipping|preview|list|` +
		`detail)$`)},
	{buy, regexp.MustCompile(`^(seckill|miaosha|kill|buy|purchases?|place|grab|reserve|reservations?|book(ings?)?|` +
		`orders?|checkout|execution)$|秒杀|下单|抢购`)},
}

var (
	signIn       = regexp.MustCompile(`(sign|log)[_-](in|out)`)
	passwordName = regexp.MustCompile(`(?i)passw|pwd|pass$`)
	phpRouting   = regexp.MustCompile(`^(route|r|s|m|c|a|mod|act|op|do)$`)
	routeWords   = regexp.MustCompile(`^[\pL_/. -]{1,60}\d?$`)
	orderPage    = regexp.MustCompile(`(?i)checkout|orders`)
	checkoutPage = regexp.MustCompile(`(?i)checkout|confirm`)
)

// routingFields say what is asked of a route that serves everything, as in GraphQL and many PHP frameworks.
func (c *call) routingFields() []*field {
	return slices.DeleteFunc(slices.Concat(c.query, c.body.fields), func(f *field) bool {
		inPHP := strings.HasSuffix(c.route, ".php") && phpRouting.MatchString(f.name)
		return !inPHP && f.name != "operationName" && f.name != "action" || !routeWords.MatchString(f.value)
	})
}

// hint goes by the last telling word, so that /orders/81/pay is a payment.
func (c *call) hint() role {
	texts := []string{c.title, c.route}
	for _, f := range c.routingFields() {
		texts = append(texts, f.value)
	}
	text := signIn.ReplaceAllString(lowerWords(strings.Join(texts, "/")), "$1$2")
	for _, word := range slices.Backward(wordParts.FindAllString(text, -1)) {
		for _, hint := range hints {
			if hint.words.MatchString(word) {
				return hint.role
			}
		}
	}
	return ""
}

func (c *call) logsIn() bool {
	hint := c.hint()
	hasPassword := slices.ContainsFunc(c.fields(), func(f *field) bool { return passwordName.MatchString(f.name) })
	return c.role == login || hint == login && !c.optional || hasPassword && hint == ""
}

func (c *call) isPage() bool {
	return c.optional && (c.reply.location() != "" || strings.Contains(c.reply.header.Get("Content-Type"), "html"))
}

func (c *call) sameRoute(other *call) bool {
	return c.String() == other.String() && c.route == other.route && c.hint() == other.hint()
}

// likeness is how much a call looks like the buy.
func (c *call) likeness() int {
	switch hint := c.hint(); {
	case hint == noise || c.logsIn():
		return 0
	case hint == buy && c.writes():
		return 6
	case hint == buy && !c.optional && !orderPage.MatchString(c.route):
		return 5
	case hint == pay && c.writes():
		return 4
	case c.writes() && hint != cancel && hint != poll:
		return 3
	case hint == buy && !c.isPage():
		return 2
	}
	return 1
}

// findBuy takes the last of the calls that look most like it, on a host that the recording's pages came from if it can.
func (d *draft) findBuy() *call {
	var best *call
	bestRank, visits := -1, map[string]int{}
	for _, c := range d.calls {
		visits[c.origin]++
	}
	for _, c := range d.calls {
		if rank := c.likeness()*(maxRequests+1) + visits[c.origin]; rank >= bestRank {
			best, bestRank = c, rank
		}
	}
	// A second click is the same buy.
	return d.calls[slices.IndexFunc(d.calls, func(c *call) bool {
		return c == best || c.origin == best.origin && c.sameRoute(best) && c.likeness() == best.likeness() &&
			slices.EqualFunc(c.body.fields, best.body.fields, func(a, b *field) bool { return a.name == b.name })
	})]
}

// assignRoles splits the calls into the steps of a purchase.
func (d *draft) assignRoles() {
	bought := d.findBuy()
	d.origin = bought.origin
	d.dropOtherHosts()
	at := slices.Index(d.calls, bought)
	var loggedIn *call
	declared := slices.ContainsFunc(d.calls, func(c *call) bool { return c.role == login })
	for _, c := range slices.Backward(d.calls[:at]) {
		switch {
		case c.role != "" || c.hint() == noise:
		case loggedIn != nil && c.reply != nil && c.sameRoute(loggedIn) && c.writes() &&
			len(c.body.fields) == len(loggedIn.body.fields): // an attempt that failed
		case loggedIn != nil:
			c.role = login
		case !declared && c.logsIn():
			c.role, loggedIn = login, c
		default:
			c.role = prepare
		}
	}
	bought.role = buy
	d.assignFollowUps(d.calls[at+1:])
	var guesses []string
	for _, c := range []*call{loggedIn, bought, d.step(poll), d.step(pay), d.step(cancel)} {
		if c != nil {
			guesses = append(guesses, string(c.role)+" is "+c.String())
		}
	}
	d.note(&d.Guesses, "From the order and the names of the requests: %s.", strings.Join(guesses, "; "))
}

func (d *draft) dropOtherHosts() {
	others := map[string]bool{}
	d.calls = slices.DeleteFunc(d.calls, func(c *call) bool {
		if c.origin != d.origin {
			if others[c.origin] = true; c.writes() && c.logsIn() {
				d.note(&d.ToDo, "%s: %s logs in on %s, and a target has one host. Put what it gives in the users file.",
					c.where, c, c.origin)
			}
		}
		return c.origin != d.origin
	})
	if len(others) > 0 {
		d.note(&d.LeftOut, "Requests to other hosts: %s.", strings.Join(slices.Sorted(maps.Keys(others)), ", "))
	}
}

// assignFollowUps takes the last call of each kind, as the last poll has the result.
func (d *draft) assignFollowUps(calls []*call) {
	last, asked := map[role]*call{}, map[string]bool{}
	for _, c := range calls {
		switch hint := c.hint(); {
		case c.role != "" || c.isPage() || hint == noise:
		case hint == cancel && !c.optional || hint == buy && c.method == http.MethodDelete:
			last[cancel] = c
		case hint == pay && !c.optional:
			last[pay] = c
		case last[pay] == nil && last[cancel] == nil && (hint == poll || hint == buy && c.optional && asked[c.route]):
			last[poll] = c
		}
		asked[c.route] = true
	}
	for role, c := range last {
		c.role = role
	}
}

// step finds the call of a role that only one call has.
func (d *draft) step(r role) *call {
	if at := slices.IndexFunc(d.calls, func(c *call) bool { return c.role == r }); at >= 0 {
		return d.calls[at]
	}
	return nil
}

// dropUnused leaves only the steps, and lets a step follow its own redirect where that is the same.
func (d *draft) dropUnused() {
	var steps []*call
	var reads []string
	for _, c := range d.calls {
		switch from := c.redirectOf; {
		case c.role == "" && c.optional:
			reads = append(reads, withoutSecrets(c.route))
		case c.role == "":
			d.note(&d.LeftOut, "%s: %s, which fits no step.", c.where, c)
		case from != nil && from.role == c.role && from.captures == nil && !c.writes() && c.reply.location() == "" &&
			steps[len(steps)-1] == from:
			from.follow, from.captures = true, c.captures
		default:
			steps = append(steps, c)
		}
	}
	if slices.Sort(reads); reads != nil {
		d.note(&d.LeftOut, "Reads that no step needs: %s.", strings.Join(slices.Compact(reads), ", "))
	}
	d.calls = steps
}
