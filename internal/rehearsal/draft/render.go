package draft

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const preamble = `# yaml-language-server: $schema=target.schema.json
#
# seckillctl init drafted this file. Check the guesses, and fill in what is marked TODO. This says what is still missing:
#   seckillctl doctor --target target.yaml --setup --try
`

const toFillIn = `
# TODO: the units on sale when the load starts, and a command that leaves no orders and $SECKILL_STOCK units.
# sale: {stock: 100, per_user: 1}
# setup: ./reset-sale.sh
`

const probes = `
# TODO: read-only queries for your orders and stock. Without them, only the replies are checked.
# audit:
#   orders: {db: "${SHOP_DB}", sql: "SELECT id AS order_id, user_id FROM orders"}
#   stock: {ledger: {db: "${SHOP_DB}", sql: "SELECT stock FROM sales WHERE id = 1"}}
`

const noRequests = `
# TODO: the request that buys. To draft it, add --from with a HAR file, a curl command or a JMeter plan.
# buy:
#   request: {method: POST, path: /buy, json: {user: "{{user}}"}}
#   outcomes: [{is: won, status: 201}, {is: sold_out, status: 410}]
`

// Section is one list of notes.
type Section struct {
	Title string
	Notes []string
}

// Sections returns the lists of notes that are not empty.
func (r *Result) Sections() []Section {
	return slices.DeleteFunc([]Section{{"Guessed", r.Guesses}, {"Left out", r.LeftOut}, {"To do", r.ToDo}},
		func(s Section) bool { return s.Notes == nil })
}

func (d *draft) render() []byte {
	body := d.renderURL() + d.renderCompose() + toFillIn + d.renderUsers() + d.renderSteps() + probes
	d.note(&d.ToDo, "Fill in what is marked TODO: the stock, a setup command, the outcomes and the probes.")
	text := []byte(preamble)
	for _, section := range d.Sections() {
		text = fmt.Appendf(text, "#\n# %s:\n", section.Title)
		for _, note := range section.Notes {
			text = fmt.Appendf(text, "# - %s\n", note)
		}
	}
	return append(text, "\n"+body...)
}

var hostPart = regexp.MustCompile(`//\[?([^\]]*?)\]?(:\d+)?$`)

func (d *draft) renderURL() string {
	host := ""
	if parts := hostPart.FindStringSubmatch(d.origin); parts != nil {
		host = parts[1]
	}
	address, _ := netip.ParseAddr(host)
	switch server := d.compose.server(); {
	case (host == "localhost" || address.IsLoopback()) && !d.holes.in(d.origin):
	case server != "":
		d.note(&d.Guesses, "Buyers connect to the part %s.", server)
		return "url: http://127.0.0.1:${" + partVariable(server) + "}\n"
	case d.origin == "" || d.holes.in(d.origin):
		d.note(&d.ToDo, "Set url, which the files do not spell out.")
		return "# TODO: where buyers connect.\n# url: http://127.0.0.1:8080\n"
	default:
		d.note(&d.ToDo, "A rehearsal makes real orders, so check that url is a test deployment. "+
			"A host other than loopback needs --allow-host.")
	}
	return "url: " + scalar(inert(d.origin)) + "\n"
}

// inert keeps a brace in an address or a name from starting a variable.
func inert(text string) string { return strings.ReplaceAll(text, "{", "%7B") }

func (d *draft) renderUsers() string {
	u := d.users
	if u.path == "" && u.needed == nil {
		if d.calls != nil && !u.usesID {
			d.note(&d.ToDo, "No request seems to say who the buyer is. Put {{user}} or a column of a users file there.")
		}
		return "\n# TODO: the ids of your test accounts.\n# users: {from: 1, count: 5000}\n"
	}
	if u.usesID && !slices.ContainsFunc(u.has, isIDColumn) {
		u.needed = append([]string{"user"}, u.needed...)
	}
	if u.path == "" {
		u.path = "users.csv"
		d.note(&d.ToDo, "Write users.csv, with the header %s and a row for each test account.",
			strings.Join(u.needed, ","))
	} else if u.needed != nil {
		d.note(&d.ToDo, "%s also needs these columns: %s.", u.path, strings.Join(u.needed, ", "))
	}
	text := "\nusers:\n  file: " + scalar(inert(u.path)) + "\n"
	if u.declared != nil {
		text += "  columns: [" + strings.Join(slices.Concat(u.declared, u.needed), ", ") + "]\n"
	}
	if !slices.ContainsFunc(slices.Concat(u.has, u.needed), isIDColumn) {
		text += "  # TODO: the column that holds the user_id of the buyer's orders, if there is one.\n  # id: COLUMN\n"
	}
	return text
}

func isIDColumn(name string) bool { return name == "user" || name == "user_id" || name == "userid" }

func (d *draft) renderSteps() string {
	if d.calls == nil {
		return noRequests
	}
	var text strings.Builder
	if d.cookies {
		text.WriteString("\ncookies: true\n")
	}
	for _, r := range []role{login, prepare, buy, poll, pay, cancel} {
		heading := "\n" + string(r) + ":\n"
		for _, c := range d.calls {
			if c.role != r {
				continue
			}
			text.WriteString(heading)
			heading = ""
			if link := d.step(payPrepare); r == pay && link != nil {
				text.WriteString("  prepare:\n" + indent(d.renderStep(link), "    "))
			}
			if step := d.renderStep(c); r == login || r == prepare {
				text.WriteString("  - " + indent(step, "    ")[4:])
			} else {
				text.WriteString(indent(step, "  "))
			}
		}
	}
	return text.String()
}

func indent(lines, by string) string {
	return by + strings.ReplaceAll(strings.TrimSuffix(lines, "\n"), "\n", "\n"+by) + "\n"
}

var plainScalar = regexp.MustCompile(`^[A-Za-z_/]([\w./-]|:[\w/])*$`)

// scalar writes any text so that YAML reads it as that text. Go's escapes are YAML's too.
func scalar(text string) string {
	if plainScalar.MatchString(text) && !slices.Contains([]string{"true", "false", "null"}, strings.ToLower(text)) {
		return text
	}
	if quoted := strconv.Quote(text); strings.ContainsAny(text, `"\`) && !strings.Contains(text, "'") &&
		strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(quoted) == `"`+text+`"` {
		return "'" + text + "'"
	}
	return strconv.Quote(strings.ToValidUTF8(text, "\ufffd"))
}

// mapping writes pairs whose values are YAML already, on one line if they fit.
func mapping(key string, pairs []field) string {
	const widest = 100
	var entries []string
	for _, pair := range pairs {
		entries = append(entries, scalar(pair.name)+": "+pair.value)
	}
	if line := key + ": {" + strings.Join(entries, ", ") + "}\n"; len(line) <= widest {
		return line
	}
	return key + ":\n" + indent(strings.Join(entries, "\n"), "  ")
}
