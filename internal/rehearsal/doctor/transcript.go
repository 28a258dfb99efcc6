package doctor

import (
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/secrets"
	"seckillctl/internal/service/target"
)

// show prints a request, its reply and how that was read.
func (p purchase) show(exchange target.Exchange) {
	step := exchange.Step
	p.printf("")
	p.printf("  %s", strings.TrimSuffix(step.Key+": "+step.Name, ": "))
	for line := range strings.Lines(p.mask(string(exchange.Request))) {
		if line = strings.TrimRight(line, "\r\n"); line != "" {
			p.printf("    > %s", secretHeader.ReplaceAllString(line, "${1}***"))
		}
	}
	for _, hop := range p.vars.Tab.Hops {
		p.printf("    < %d, followed to %s", hop.Status, p.maskAddress(hop.To.Redacted()))
	}
	body := p.mask(string(p.conn.Reply.Body()))
	if step.Reply.Preliminary {
		body = secrets.HideTokens(body) // if a capture misses its token, nothing else would hide it
	}
	p.printf("    < %s", strings.TrimSpace(fmt.Sprint(p.conn.Reply.StatusCode(), " ", p.vars.Excerpt([]byte(body)))))
	if location := p.conn.Reply.Header.Peek("Location"); len(location) > 0 {
		p.printf("    < Location: %s", p.maskAddress(string(location)))
	}
	p.printf("    = %s", explain(exchange, step.Reply.Preliminary))
}

// maskAddress also hides what looks like a token after the path, since no capture may have made it known.
func (p purchase) maskAddress(address string) string {
	address = p.target.Secrets.Printable(p.mask(address))
	if at := strings.IndexAny(address, ";?#"); at >= 0 {
		return address[:at] + secrets.HideTokens(address[at:])
	}
	return address
}

func explain(exchange target.Exchange, preliminary bool) string {
	outcome := exchange.Outcome.String()
	if preliminary && exchange.Outcome == history.Won {
		outcome = "passed"
	}
	switch {
	case preliminary && exchange.Lacking != "":
		return "nothing to capture as " + exchange.Lacking
	case exchange.Cause == history.RedirectFailed:
		return "unknown: the page after the redirect failed"
	case exchange.Rule >= 0:
		return fmt.Sprintf("%s, by rule %d of %s.outcomes", outcome, exchange.Rule+1, exchange.Step.Key)
	case exchange.Outcome == history.Won:
		return outcome
	}
	return "unknown: no rule matches"
}

// These catch by its name a credential that is too short to be masked by its value.
var (
	secretHeader = regexp.MustCompile(`(?i)^([\w-]*(?:auth|token|secret|key|cookie)[\w-]*: (?:bearer |basic )?).*`)
	secretField  = regexp.MustCompile(`(?i)((?:passw|pwd|token|secret)\w*=)[^&\s"]+|` +
		`((?:passw|pwd|token|secret)\w*"\s*:\s*"?)[^"\s,{}\[]+`)
)

var (
	percentEscape = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)
	jsonEscapes   = regexp.MustCompile(`(\\u[0-9A-Fa-f]{4}|\\["\\/bfnrt])+`)
)

// unescapers undo the ways in which a request or a reply may spell a secret.
var unescapers = []func(string) string{
	func(text string) string {
		return percentEscape.ReplaceAllStringFunc(text, func(escape string) string {
			letter, _ := url.PathUnescape(escape) // the pattern admits only valid escapes
			return letter
		})
	},
	func(text string) string {
		return jsonEscapes.ReplaceAllStringFunc(text, func(escapes string) (letters string) {
			_ = json.Unmarshal([]byte(`"`+escapes+`"`), &letters) // likewise
			return letters
		})
	},
	html.UnescapeString,
}

// mask leaves escapes as they were sent, unless they hide a secret.
func (p purchase) mask(text string) string {
	text = p.vars.Mask(text)
	for _, unescape := range unescapers {
		plain := unescape(text)
		if masked := p.vars.Mask(plain); masked != plain {
			text = masked
		}
	}
	return secretField.ReplaceAllString(text, "${1}${2}***")
}
