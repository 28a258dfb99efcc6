package draft

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"seckillctl/internal/service/secrets"
)

// usersFile is where the buyers' own values come from.
type usersFile struct {
	path     string   // of a file that the user has
	declared []string // its columns, if it has no header
	has      []string // its columns, if they are known
	needed   []string // the columns that the user must add
	usesID   bool     // a request has {{user}}
}

var (
	alsoSecret  = regexp.MustCompile(`csrf|xsrf|jwt|(^|_)(otp|pin|cvv|cvc|sid|ticket|card|sig|sign|captcha)(_|$)|sess`)
	notSecret   = regexp.MustCompile(`^(key_?words?|author(_.*)?|.*_type|.*_method)$`)
	sharedName  = regexp.MustCompile(`(api|app|access|client|subscription)_?(key|secret)`)
	signName    = regexp.MustCompile(`(^|_)sig(n|nature)?$`)
	accountName = regexp.MustCompile(`^(user(_?name)?|login(_?name)?|account|e_?mail|mobile|(tele)?phone(_number)?|` +
		`(nick_?)?name)$`)
	buyerName   = regexp.MustCompile(`^(uid|users?|(user|buyer|member|customer)_?id)$`)
	requestName = regexp.MustCompile(`idempoten|^req(uest)?_?id$`)
	amountName  = regexp.MustCompile(`^(quantity|qty|buy_?(num|count))$`)
	timeName    = regexp.MustCompile(`^(value|t|ts|timestamp)$`) // jQuery's _ has no letters, so it is called value
	millis      = regexp.MustCompile(`^\d{13}$`)
	seconds     = regexp.MustCompile(`^1\d{9}$`)
	tokenText   = regexp.MustCompile(`^[\w.+/=%~:-]{20,}$`)
	letters     = regexp.MustCompile(`\d[A-Za-z]+\d|^eyJ`)
	uuidText    = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$|^[0-9a-f]{24}$`)
	xmlElement  = regexp.MustCompile(`(?s)<(?:[\w.-]+:)?([\w.-]+)(?:\s[^<>]*)?>(?:\s*<!\[CDATA\[(.*?)\]\]>|([^<>]+)</)`)
	// inner finds the named values inside a text, be it JSON, attributes or a query, and else any long word.
	inner = regexp.MustCompile(`([\w.-]+)(?:(?:\\":\s*\\|"?\s*[:=]\s*)"((?:[^"\\]|\\[^"])*)|` +
		`(?:"\s*:\s*|=)([^&;,\s"<>{}\[\]]+))|([\w.+-]{20,})`)
)

func isSecretName(name string) bool {
	name = lowerWords(strings.ReplaceAll(name, "-", "_"))
	return (secrets.IsSecretName(name) || alsoSecret.MatchString(name)) && !notSecret.MatchString(name)
}

// isToken reports whether a value looks like a secret whatever its name. A UUID or a MongoDB id may name a product.
func isToken(value string) bool {
	return tokenText.MatchString(value) && letters.MatchString(value) && !uuidText.MatchString(value) &&
		!strings.HasPrefix(value, "/") && !strings.Contains(value, "://")
}

// filler replaces the recorded values that must differ between buyers, or stay secret, with variables.
type filler struct {
	*draft
	call     *call
	replaced map[string]string // what stands for a secret
	latest   map[string]string // what stood for the last linked field of each name
	jar      map[string]bool   // the cookies that the steps so far have set
}

func (d *draft) fillIn() {
	f := filler{draft: d, replaced: map[string]string{}, latest: map[string]string{}, jar: map[string]bool{}}
	for _, f.call = range d.calls {
		c := f.call
		if c.body.leftOut != "" {
			d.note(&d.ToDo, "%s: %s lacks %s.", c.where, c, c.body.leftOut)
		}
		for _, field := range c.fields() {
			field.value = f.fill(field)
		}
		f.fillCookies()
		for _, capture := range c.captures {
			switch capture.name {
			case "order":
				d.note(&d.Guesses, "The capture order in %s is the id that the orders probe will return.", c.role)
			case "":
				capture.name = d.newName(capture.like)
			}
		}
		for _, cookie := range c.reply.setCookies() {
			f.jar[cookie.name] = true
		}
	}
}

func (f filler) fill(field *field) string {
	word := scheme.FindString(field.value)
	if given := field.given; given != nil {
		hole := f.holes.variable(given.name)
		if given.urlEncoded {
			hole = f.compute(f.call, given.name+"_decoded", "urldecode("+given.name+")")
		} else if f.call.role != pay { // a buyer who cancels has not been through pay.prepare
			f.latest[field.name] = f.remember(field.bare(), hole)
		}
		return word + hole
	}
	if encoded, isBasic := strings.CutPrefix(field.value, "Basic "); isBasic && field.name == "authorization" {
		if plain, err := base64.StdEncoding.DecodeString(encoded); err == nil && strings.Contains(string(plain), ":") {
			return "Basic " + f.compute(f.call, "basic_auth",
				fmt.Sprintf(`base64(%s + ":" + %s)`, f.column("username"), f.column("password")))
		}
	}
	if !isSecretName(field.name) {
		word = ""
	}
	if hole := f.replacement(field.name, field.value[len(word):]); hole != "" {
		return word + hole
	}
	return f.fillInside(field.value, 0)
}

// fillInside looks for secrets in a text that has a structure of its own.
func (f filler) fillInside(text string, depth int) string {
	return f.fillMatches(inner, f.fillMatches(xmlElement, text, depth), depth)
}

// fillMatches takes a pattern whose first group is a name. The next group that matches is the value.
func (f filler) fillMatches(pattern *regexp.Regexp, text string, depth int) string {
	var filled strings.Builder
	done := 0
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		name, value := text[max(at[2], 0):max(at[3], 0)], 4
		for at[value] < 0 {
			value += 2
		}
		with := f.replacement(name, text[at[value]:at[value+1]])
		if with == "" && name != "" && depth < 2 {
			with = f.fillInside(text[at[value]:at[value+1]], depth+1)
		}
		if with != "" {
			filled.WriteString(text[done:at[value]] + with)
			done = at[value+1]
		}
	}
	return filled.String() + text[done:]
}

// replacement returns the variable for a value that no reply gives, or "" if the value stays.
func (f filler) replacement(rawName, value string) string {
	name, c := identifier(rawName), f.call
	switch {
	case value == "" || value == "true" || value == "false" || name == "content_type":
		return ""
	case f.holes.in(value) &&
		(!isSecretName(rawName) || len(f.holes.pattern.ReplaceAllString(value, "")) < secrets.ShortestToken):
		return ""
	case f.replaced[value] != "" && !passwordName.MatchString(name):
		return f.replaced[value]
	case requestName.MatchString(name) && c.role != login:
		return f.guessed(rawName, f.holes.variable("request_id"))
	case name == "nonce" || requestName.MatchString(name):
		return f.guessed(rawName, f.compute(c, "random_id", "uuid()"))
	case timeName.MatchString(name) && millis.MatchString(value):
		return f.guessed(rawName, f.compute(c, "time_ms", "now_ms()"))
	case timeName.MatchString(name) && name != "value" && seconds.MatchString(value):
		return f.guessed(rawName, f.compute(c, "time_s", "int(now_ms() / 1000)"))
	case (amountName.MatchString(name) && c.role != login || name == "num" && c.role == buy) && hasDigit(value):
		return f.guessed(rawName, f.holes.variable("quantity"))
	case c.role == login && accountName.MatchString(name):
		if name == "user" { // a column of that name would be taken for the id in the orders
			name = "username"
		}
		hole := f.holes.variable(f.column(name))
		if len(value) > 4 { // later requests may name the account too
			f.replaced[value] = hole
		}
		return hole
	case buyerName.MatchString(name) && value != "me":
		f.users.usesID = true
		return f.guessed(rawName, f.holes.variable("user"))
	case isSecretName(rawName) || c.role == login && name == "code":
		return f.remember(value, f.secret(rawName))
	case isToken(value) || uuidText.MatchString(value) && !constantName.MatchString(stem(name)):
		hole := f.env(name)
		f.note(&f.ToDo, "%s in %s may be a secret, so it was taken out. Export it, or capture it if it changes.",
			hole, c)
		return f.remember(value, hole)
	}
	return ""
}

func (f filler) remember(value, hole string) string {
	if isDistinct(value) {
		f.replaced[value] = hole
	}
	return hole
}

func (f filler) guessed(name, hole string) string {
	f.note(&f.Guesses, "%q is sent as %s.", name, hole)
	return hole
}

func (f filler) secret(rawName string) string {
	name := identifier(rawName)
	switch {
	case signName.MatchString(name):
		hole := f.env(name)
		f.note(&f.ToDo, "%s stands for a signature. Work it out with compute, as the service's client does.", hole)
		return hole
	case sharedName.MatchString(name):
		hole := f.env(name)
		f.note(&f.ToDo, "Export %s, which is the same for all buyers.", hole)
		return hole
	case f.latest[rawName] != "" && !passwordName.MatchString(name):
		f.note(&f.Guesses, "%s can use %s from an earlier step.", f.call.role, f.latest[rawName])
		return f.latest[rawName]
	case name == "authorization":
		name = "token"
	}
	hole := f.holes.variable(f.column(name))
	if !passwordName.MatchString(name) && f.step(login) != nil {
		f.note(&f.ToDo, "No imported reply gives %s, so it is a column of the users file. If a step's reply or a store "+
			"has it, capture it there instead.", hole)
	}
	return hole
}

// fillCookies keeps only the session cookies that no step sets.
func (f filler) fillCookies() {
	c, hasLogin := f.call, f.step(login) != nil
	c.cookies = slices.DeleteFunc(c.cookies, func(cookie *field) bool {
		switch name := cookie.name; {
		case f.holes.in(cookie.value) || cookie.given != nil:
			cookie.value = f.fill(cookie)
			return false
		case f.jar[name]:
		case hasLogin && c.role != login && c.reply == nil: // the login presumably sets it
			f.cookies = true
		case hasLogin || !isSecretName(name) && !sessionCookie.MatchString(name):
			f.note(&f.LeftOut, "The cookie %q, which no step sets.", name)
		default:
			cookie.value = f.remember(cookie.value, f.holes.variable(f.column(name)))
			return false
		}
		return true
	})
}

var sessionCookie = regexp.MustCompile(`(?i)sid$|user|login|remember`)

// column returns the variable of a column that the users file must have.
func (d *draft) column(like string) string {
	for _, name := range []string{strings.ToLower(like), identifier(like)} {
		if slices.Contains(d.users.has, name) {
			return name
		}
	}
	name, isNew := d.nameFor("column", identifier(like))
	if isNew {
		d.users.needed = append(d.users.needed, name)
	}
	return name
}

// envPrefix keeps an imported name, such as HOME, from reading a variable that is set already.
const envPrefix = "SHOP_"

// env returns the hole of a new environment variable.
func (d *draft) env(like string) string {
	return d.holes.env(envPrefix + strings.ToUpper(d.newName(like)))
}

// compute makes the call work out a variable, and returns its hole.
func (d *draft) compute(c *call, like, expression string) string {
	name, _ := d.nameFor(expression, like)
	if computed := (field{name: name, value: expression}); !slices.Contains(c.computes, computed) {
		c.computes = append(c.computes, computed)
	}
	return d.holes.variable(name)
}
