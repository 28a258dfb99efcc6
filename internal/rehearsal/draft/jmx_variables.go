package draft

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"seckillctl/internal/platform/input"
)

var (
	// jmxReference is ${name} or ${__function(arguments)}, with up to one more level inside.
	jmxReference = regexp.MustCompile(`\\\$|\$\{((?:[^{}]|\{[^{}]*\})*)\}`)
	jmxProperty  = regexp.MustCompile(`^__(?:P\([^,]*|property\([^,]*,[^,]*),(.*)\)$`)
	columnName   = regexp.MustCompile(`^[A-Za-z_][\w-]{0,31}$`)
)

func (p *plan) declareConstants(e *element) {
	for _, argument := range e.child("Arguments.arguments").children {
		p.constants[strings.TrimSpace(argument.get("Argument.name"))] = argument.get("Argument.value")
	}
}

func (p *plan) buyerNumber() string {
	p.users.usesID = true
	p.note(&p.Guesses, "A counter or a thread's number is the buyer's id, {{user}}.")
	return p.holes.variable("user")
}

// fill replaces JMeter's references with constants and holes. It calls no function.
func (p *plan) fill(c *call, text string, depth int) string {
	const maxDepth = 8
	if p.budget -= len(text) + 64; p.budget < 0 {
		return ""
	}
	return jmxReference.ReplaceAllStringFunc(text, func(reference string) string {
		if reference == `\$` {
			return "$"
		}
		name := reference[2 : len(reference)-1]
		function, arguments, _ := strings.Cut(strings.TrimSuffix(name, ")"), "(")
		constant, isConstant := p.constants[name]
		switch property := jmxProperty.FindStringSubmatch(name); {
		case p.variables[name] != "":
			return p.variables[name]
		case isConstant && isSecretName(name) && sharedName.MatchString(identifier(name)):
			p.variables[name] = p.env(name)
			p.note(&p.ToDo, "Export %s, which is the same for all buyers.", p.variables[name])
			return p.variables[name]
		case isConstant && isSecretName(name):
			return p.holes.variable(p.column(name))
		case isConstant && depth < maxDepth:
			return p.fill(c, constant, depth+1)
		case property != nil && depth < maxDepth: // its default
			return p.fill(c, property[1], depth+1)
		case function == "__UUID":
			return p.compute(c, "random_id", "uuid()")
		case function == "__time" && strings.Trim(arguments, ",") == "":
			return p.compute(c, "time_ms", "now_ms()")
		case function == "__threadNum" || function == "__counter":
			return p.buyerNumber()
		case strings.HasPrefix(name, "__"):
			p.variables[name] = p.env(function)
			p.note(&p.ToDo, "%s stands for a call of JMeter's %.20s. Export it, or use compute.", p.variables[name],
				function)
			return p.variables[name]
		}
		column := p.column(name)
		if p.variables[name] = p.holes.variable(column); slices.Contains(p.users.has, column) { // in another case
			return p.variables[name]
		}
		p.note(&p.ToDo, "Nothing that was imported sets %s, so it is a column of the users file. If a script or a reply "+
			"gives it, use compute or capture instead.", p.variables[name])
		return p.variables[name]
	})
}

// declareDataSet makes the plan's CSV file the users file. The file stays where it is, so its secrets are not copied.
func (p *plan) declareDataSet(e *element) {
	if p.users.path != "" {
		p.note(&p.LeftOut, "%s: a second CSV data set. A target has one users file.", p.where(e))
		return
	}
	file, found := p.findDataSet(p.fill(&call{}, strings.TrimSpace(e.get("filename")), 0))
	if p.users.path = p.relative(file); !found {
		p.note(&p.ToDo, "%s: the CSV data set is not beside the plan. Put it at %s, or correct users.file.",
			p.where(e), p.users.path)
	}
	if delimiter := e.get("delimiter"); !slices.Contains([]string{"", ",", ";", "|", "\t", `\t`}, delimiter) {
		p.note(&p.ToDo, "%s: save the CSV file with commas, semicolons, tabs or | between its values.", p.where(e))
	}
	variables := splitRow(e.get("variableNames"))
	columns := variables
	if hasHeader := variables == nil || e.is("ignoreFirstLine"); !hasHeader {
		columns = nil
		for _, variable := range variables {
			name := strings.ToLower(variable)
			if !isIDColumn(name) || p.names[name] {
				name = p.newName(variable)
			}
			columns, p.names[name] = append(columns, name), true
		}
		p.users.declared = columns
	} else if header := p.readHeader(e, file, found); header != nil && variables == nil {
		columns, variables = header, header
	} else if header != nil {
		columns = header
	}
	for i, column := range columns[:min(len(columns), len(variables))] {
		name := strings.ToLower(column)
		p.users.has, p.names[name], p.variables[variables[i]] = append(p.users.has, name), true, p.holes.variable(name)
	}
}

// findDataSet looks only in the plan's folder and below. A plan often has the path on another machine.
func (p *plan) findDataSet(written string) (path string, found bool) {
	written = p.holes.pattern.ReplaceAllString(strings.ReplaceAll(written, `\`, "/"), "")
	for _, name := range []string{written, filepath.Base(written)} {
		path = filepath.Join(filepath.Dir(p.path), name)
		if info, err := os.Stat(path); filepath.IsLocal(name) && err == nil && info.Mode().IsRegular() {
			return path, true
		}
	}
	return path, false
}

// readHeader returns nil unless the first row consists of names.
func (p *plan) readHeader(e *element, path string, found bool) []string {
	const maxBytes = 2 << 30
	if !found {
		return nil
	}
	text, err := input.ReadText(path, maxBytes)
	if err != nil {
		p.note(&p.ToDo, "%v.", err)
		return nil
	}
	const mostRows = 11 // the users file may have title rows above its header
	var header []string
	for _, row := range strings.SplitN(strings.TrimSpace(string(text[:min(len(text), maxBodyBytes)])), "\n", mostRows) {
		if header = splitRow(row); len(header) > 1 || len(header) == 1 && !bytes.ContainsAny(text, ",;|\t") {
			break
		}
	}
	isValue := func(name string) bool { return !columnName.MatchString(name) || isToken(name) }
	if header == nil || slices.ContainsFunc(header, isValue) {
		p.note(&p.ToDo, "%s: give %s a header with the names of the plan's variables.", p.where(e), p.users.path)
		return nil
	}
	return header
}

func splitRow(row string) (values []string) {
	for value := range strings.FieldsFuncSeq(row, func(r rune) bool { return strings.ContainsRune(",;|\t", r) }) {
		if value = strings.Trim(value, `" `); value != "" {
			values = append(values, value)
		}
	}
	return values
}
