package draft

import (
	"regexp"
	"slices"
	"strings"
)

// anyID is the stem of a short id whose name may say nothing, as in /pay/7. Only the order's id is taken for it.
const anyID = "*"

var (
	// These are the same for every buyer, even if a page has listed them. They are written as stems.
	constantName = regexp.MustCompile(`^((sku|spu|good|product|item|activity|activiti|sal|seckill|voucher|event|promo|` +
		`variant|shop|stor)(uu)?|quantity|qty|pric|amount|total|next|pag|version|contenttyp|accept)$`)
	orderName = regexp.MustCompile(`^order(number)?$`)
	nameEnd   = regexp.MustCompile(`[es]*(id|no|sn)?$`)
	scheme    = regexp.MustCompile(`^(?i:bearer|token|jwt) +`)
)

// stem is the same for orders, order_id and orderNo.
func stem(name string) string {
	return nameEnd.ReplaceAllString(strings.ReplaceAll(identifier(name), "_", ""), "")
}

// isDistinct reports whether two such values are unlikely to be equal by chance.
func isDistinct(value string) bool {
	return len(value) >= 8 && !strings.ContainsAny(value, " \n") && (len(value) >= 16 || hasDigit(value))
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// bare is a field's value without a word such as Bearer.
func (f *field) bare() string { return f.value[len(scheme.FindString(f.value)):] }

// linker holds the fields of later requests that still lack a source, by value and then by stem. A short value, such as
// 7, must have the same stem in the reply. A distinct one has the stem "".
type linker map[string]map[string][]*field

// link turns each value that one reply gives and a later request uses into a capture, and drops the reads that give
// nothing. It goes backwards, so a value comes from the latest reply that has it.
func (d *draft) link() {
	bought, polled, paid := d.step(buy), d.step(poll), d.step(pay)
	wanted := linker{}
	d.traceCookies()
	if bought.answers = "order"; polled != nil {
		bought.answers, polled.answers = "ticket", "order"
	}
	captureOrder(bought, polled)
	if paid != nil {
		wanted.want(paid)
		wanted.give(polled)
		wanted.give(bought)
		for _, c := range slices.Backward(d.calls[slices.Index(d.calls, bought):slices.Index(d.calls, paid)]) {
			if c.role == "" && wanted.give(c) {
				c.role = payPrepare
				wanted.want(c)
				break
			}
		}
	}
	wanted.want(d.step(cancel)) // only now, as a buyer who cancels has not been through the payment
	for _, c := range slices.Backward(d.calls) {
		if !slices.Contains([]role{login, prepare, buy, poll}, c.role) {
			continue
		}
		// A page of the checkout may change the session without giving anything.
		inCheckout := c.isPage() && checkoutPage.MatchString(c.route)
		if wanted.give(c) || !c.optional || c.role == buy || c.role == poll || inCheckout {
			wanted.want(c)
		} else {
			c.role = ""
		}
	}
}

// traceCookies makes a step of each read that is the first to set a cookie, and finds the cookies that scripts have set.
func (d *draft) traceCookies() {
	set := map[string]bool{}
	for _, c := range d.calls {
		for _, cookie := range c.cookies {
			if !set[cookie.name] && isDistinct(cookie.value) {
				c.scripted = append(c.scripted, cookie)
			}
		}
		for _, cookie := range c.reply.setCookies() {
			if c.role != "" && !set[cookie.name] {
				set[cookie.name], c.optional = true, false
			}
		}
	}
}

func (l linker) want(c *call) {
	if c == nil {
		return
	}
	inPath := map[*field]bool{}
	for _, segment := range c.segments {
		inPath[segment] = true
	}
	for _, f := range slices.Concat(c.fields(), c.scripted) {
		var stems []string
		value := f.bare()
		switch {
		case isDistinct(value) && (inPath[f] || isToken(value)):
			stems = []string{""}
		case value == "" || constantName.MatchString(stem(f.name)):
		case isDistinct(value):
			stems = []string{""}
		case hasDigit(value) && (inPath[f] || f.name == "id"):
			stems = []string{stem(f.name), anyID}
		case hasDigit(value) || isSecretName(f.name):
			stems = []string{stem(f.name)}
		}
		for _, stem := range stems {
			if l[value] == nil {
				l[value] = map[string][]*field{}
			}
			l[value][stem] = append(l[value][stem], f)
		}
	}
}

func (l linker) lacksAny() bool {
	for value, byStem := range l {
		for _, fields := range byStem {
			if slices.ContainsFunc(fields, func(f *field) bool { return f.given == nil }) {
				return true
			}
		}
		delete(l, value)
	}
	return false
}

// give adds a capture for each wanted value in the call's reply, and reports whether there was any.
func (l linker) give(c *call) (gave bool) {
	if c == nil || c.reply == nil || !l.lacksAny() {
		return false
	}
	sent := map[string]bool{} // a reply that repeats a value is not its source
	for _, f := range slices.Concat(c.fields(), c.scripted) {
		sent[f.bare()] = isDistinct(f.bare()) || !c.writes()
	}
	for o := range c.offers() {
		byStem := l[o.value]
		if len(byStem) == 0 || sent[o.value] || constantName.MatchString(o.stem()) && !isToken(o.value) {
			continue
		}
		stems := []string{o.stem()}
		if isDistinct(o.value) {
			stems[0] = ""
		} else if c.isOrder(o) {
			stems = append(stems, anyID)
		}
		for _, stem := range stems {
			fields := slices.DeleteFunc(byStem[stem], func(f *field) bool { return f.given != nil })
			if byStem[stem] = fields; len(fields) == 0 {
				continue
			}
			found := c.capture(o)
			for _, f := range fields {
				f.given, gave = found, gave || found != nil
			}
		}
	}
	return gave
}

// capture returns the call's capture of an offer, or nil if none can be written that finds it.
func (c *call) capture(o offer) *capture {
	found := o.capture()
	if found == nil {
		return nil
	}
	for _, known := range c.captures {
		if known.from == found.from && known.at == found.at && known.matches == found.matches &&
			known.urlEncoded == found.urlEncoded {
			return known
		}
	}
	found.like = o.name
	c.captures = append(c.captures, found)
	return found
}

func (c *call) isOrder(o offer) bool {
	return c.answers != "" && orderName.MatchString(o.stem()) && hasDigit(o.value) && o.value != "0"
}

// captureOrder looks for the order's id, which the audit needs even if no later request does.
func captureOrder(calls ...*call) {
	for _, c := range calls {
		if c == nil || c.reply == nil {
			continue
		}
		for o := range c.offers() {
			if !c.isOrder(o) || o.name == c.answers && !isDistinct(o.value) { // {"data": 1} may only mean yes
				continue
			}
			if found := c.capture(o); found != nil {
				found.name = "order"
				return
			}
		}
	}
}
