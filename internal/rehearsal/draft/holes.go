package draft

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
)

// holes mark the places of variables in imported text. A hole is a long random number, so no imported text can be
// taken for one, and it passes unchanged through the parsers of URLs, forms and JSON.
type holes struct {
	prefix     string
	pattern    *regexp.Regexp
	references []string // as a target file writes them
	known      map[string]string
}

func newHoles() holes {
	prefix := fmt.Sprintf("9%018d", rand.Int64N(1e18))
	return holes{prefix: prefix, pattern: regexp.MustCompile(prefix + `\d{8}`), known: map[string]string{}}
}

func (h *holes) variable(name string) string { return h.hole("{{" + name + "}}") }

func (h *holes) env(name string) string { return h.hole("${" + name + "}") }

func (h *holes) hole(reference string) string {
	if h.known[reference] == "" {
		h.known[reference] = fmt.Sprintf("%s%08d", h.prefix, len(h.references))
		h.references = append(h.references, reference)
	}
	return h.known[reference]
}

func (h *holes) in(text string) bool { return strings.Contains(text, h.prefix) }

// show writes each hole as its variable.
func (h *holes) show(text string) string {
	return h.pattern.ReplaceAllStringFunc(text, func(hole string) string {
		index, _ := strconv.Atoi(hole[len(h.prefix):])
		return h.references[index]
	})
}

var (
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	wordParts = regexp.MustCompile(`[a-z0-9]+|\p{Han}+`)
	plainWord = regexp.MustCompile(`[a-z0-9]+`)
	// The generator gives these a meaning, or compute has a function or an operator of that name.
	takenName = regexp.MustCompile(`^(user|order|quantity|request_id|item|seat|address|device|agent|` +
		`uuid|env|md5|sha256|base64|now_ms|in|not|and|or|let|if|else|nil|true|false|matches|contains)$`)
)

func lowerWords(name string) string {
	return strings.ToLower(wordStart.ReplaceAllString(name, "${1}_$2"))
}

// identifier turns any name, such as X-Auth-Token or orderId, into that of a variable.
func identifier(name string) string {
	const longest = 40
	name = strings.TrimPrefix(strings.Join(plainWord.FindAllString(lowerWords(name), -1), "_"), "x_")
	if name == "" || name[0] <= '9' || len(name) > longest {
		return "value"
	}
	return name
}

// newName returns a variable's name that is like the given one, and that nothing else has.
func (d *draft) newName(like string) string {
	base := identifier(like)
	if takenName.MatchString(base) {
		base += "_value"
	}
	name := base
	for n := 2; d.names[name]; n++ {
		if n > 9 { // counting on would take quadratic time
			n = max(n, len(d.names))
		}
		name = fmt.Sprint(base, "_", n)
	}
	d.names[name] = true
	return name
}

// nameFor is newName, but gives the same name whenever it is asked for the same thing.
func (d *draft) nameFor(kind, like string) (name string, isNew bool) {
	key := [2]string{kind, like}
	if isNew = d.named[key] == ""; isNew {
		d.named[key] = d.newName(like)
	}
	return d.named[key], isNew
}
