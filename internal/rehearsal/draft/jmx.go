package draft

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"seckillctl/internal/platform/input"
)

// plan reads a JMeter plan.
type plan struct {
	*draft
	path      string
	constants map[string]string // user-defined variables, as written
	variables map[string]string // the holes of the others
	budget    int               // how many more bytes the requests may have, as variables and shared headers multiply them
}

// scope is what an element passes down to the samplers below it.
type scope struct {
	defaults   map[string]string
	arguments  []*element
	headers    []*element
	extractors []*element
	role       role
}

var (
	// These only show results, check them or set the pace, all of which a rehearsal does in its own way.
	jmxHarmless = regexp.MustCompile(`Collector$|Listener$|Timer$|^(Summariser|CacheManager|DNSCacheManager|Debug.*|` +
		`TestAction)$`)
	jmxGroup = regexp.MustCompile(`^(TestPlan|.*ThreadGroup|(Generic|Transaction|Loop|Recording|` +
		`OnceOnly)Controller)$`)
	jmxAddress = []string{"protocol", "domain", "port", "path"}
)

func readJMX(d *draft, path string, text []byte) error {
	root, err := parseXML(path, text)
	if err != nil {
		return err
	}
	if root = root.child("jmeterTestPlan"); root.tag == "" {
		return input.Errorf(place(path, 1),
			"this is XML or HTML, but no JMeter plan; give the .jmx file that JMeter saves")
	}
	p := &plan{d, path, map[string]string{}, map[string]string{}, 64 << 20}
	before := len(d.calls)
	p.declare(root.child("hashTree"))
	if err := p.walk(root.child("hashTree"), scope{}); err != nil {
		return err
	}
	if len(d.calls) == before {
		return input.Errorf(path, "the plan has no enabled HTTP Request in a thread group; enable those of one purchase")
	}
	return nil
}

func (p *plan) where(e *element) string { return place(p.path, e.line) }

// declare finds the variables, which hold wherever in the plan they stand.
func (p *plan) declare(tree *element) {
	for e, below := range tree.enabled() {
		switch e.tag {
		case "TestPlan":
			p.declareConstants(e.child("TestPlan.user_defined_variables"))
		case "Arguments":
			p.declareConstants(e)
		case "CounterConfig":
			p.variables[e.get("CounterConfig.name")] = p.buyerNumber()
		case "CSVDataSet":
			p.declareDataSet(e)
		}
		p.declare(below)
	}
}

func (p *plan) walk(tree *element, outer scope) error {
	s := p.enter(tree, outer)
	for e, below := range tree.enabled() {
		inner := s
		switch {
		case strings.HasPrefix(e.tag, "HTTPSampler"):
			if err := p.addSampler(e, p.enter(below, s)); err != nil {
				return err
			}
			continue
		case e.tag == "SetupThreadGroup" || e.tag == "PostThreadGroup" || e.tag == "TestFragmentController":
			p.note(&p.LeftOut, "%s: %s. Move what it does to login, setup or teardown.", p.where(e), e.tag)
			continue
		case e.tag == "OnceOnlyController":
			inner.role = login
		case strings.HasSuffix(e.tag, "ThreadGroup"):
			p.note(&p.LeftOut, "The threads and timers of the plan. scenario.yaml sets the load.")
		case strings.HasSuffix(e.tag, "Controller") && !jmxGroup.MatchString(e.tag):
			p.note(&p.LeftOut, "%s: the logic of %s. Its requests are taken as they stand.", p.where(e), e.tag)
		case !jmxGroup.MatchString(e.tag):
			continue
		}
		if err := p.walk(below, inner); err != nil {
			return err
		}
	}
	return nil
}

// enter adds the settings among a tree's elements, which hold for all of it whatever their position.
func (p *plan) enter(tree *element, s scope) scope {
	s.headers, s.extractors, s.arguments = slices.Clip(s.headers), slices.Clip(s.extractors), slices.Clip(s.arguments)
	for e := range tree.enabled() {
		switch {
		case e.tag == "ConfigTestElement":
			s = s.with(e)
		case e.tag == "HeaderManager":
			s.headers = append(s.headers, e.child("HeaderManager.headers").children...)
		case e.tag == "CookieManager":
			p.cookies = true
			s.headers = append(s.headers, e.child("CookieManager.cookies").children...)
		case strings.HasSuffix(e.tag, "Extractor") || e.tag == "JSONPostProcessor":
			s.extractors = append(s.extractors, e)
		case strings.HasSuffix(e.tag, "Assertion"):
			p.note(&p.LeftOut, "The assertions. Write them as outcomes.")
		case strings.HasPrefix(e.tag, "HTTPSampler"), strings.HasSuffix(e.tag, "Controller"),
			jmxGroup.MatchString(e.tag), jmxHarmless.MatchString(e.tag),
			e.tag == "Arguments", e.tag == "CSVDataSet", e.tag == "CounterConfig":
		default:
			p.note(&p.LeftOut, "%s: %s, which is neither run nor translated.", p.where(e), e.tag)
		}
	}
	return s
}

// with lays the address and the parameters of a sampler, or of request defaults, over those so far.
func (s scope) with(e *element) scope {
	outer := s.defaults
	s.defaults = map[string]string{}
	for _, key := range jmxAddress {
		s.defaults[key] = cmp.Or(strings.TrimSpace(e.get("HTTPSampler."+key)), outer[key])
	}
	s.arguments = append(s.arguments, e.child("HTTPsampler.Arguments").child("Arguments.arguments").children...)
	return s
}

func (p *plan) addSampler(e *element, s scope) error {
	s = s.with(e)
	var computes call // the call can be made only once its address is known
	fill := func(text string) string { return p.fill(&computes, text, 0) }
	address := fill(s.defaults["path"])
	if !webAddress.MatchString(address) {
		host := fill(s.defaults["domain"])
		if host == "" {
			return input.Errorf(p.where(e),
				"this HTTP Request has no server name; set it here or in HTTP Request Defaults")
		}
		if port := fill(s.defaults["port"]); port != "" {
			host += ":" + port
		}
		address = cmp.Or(fill(s.defaults["protocol"]), "http") + "://" + host + "/" + strings.TrimPrefix(address, "/")
	}
	c := newCall(p.where(e), cmp.Or(strings.TrimSpace(fill(e.get("HTTPSampler.method"))), http.MethodGet), address)
	if c == nil || !slices.Contains(methods, c.method) || !c.writes() && assetPath.MatchString(c.route) {
		p.note(&p.LeftOut, "%s: a request for a static file, or whose method or address no step can have.", p.where(e))
		return nil
	}
	c.title, c.role = e.title, s.role
	c.follow = e.is("HTTPSampler.follow_redirects") || e.is("HTTPSampler.auto_redirects")
	for _, header := range s.headers {
		if value := header.child("Cookie.value"); value.tag != "" {
			c.addHeader("cookie", header.name+"="+fill(string(value.text)))
		} else {
			c.addHeader(header.get("Header.name"), fill(header.get("Header.value")))
		}
	}
	p.addArguments(c, e, s.arguments, fill)
	for _, extractor := range s.extractors {
		p.addExtractor(c, extractor)
	}
	if c.computes = computes.computes; p.budget < 0 {
		return input.Errorf(p.where(e), "with its variables and shared headers filled in, the plan is larger than the "+
			"limit of 64 MiB; keep only one purchase")
	}
	return p.add(c)
}

func (p *plan) addArguments(c *call, e *element, arguments []*element, fill func(string) string) {
	var fields []*field
	var raw strings.Builder
	for _, argument := range arguments {
		f := &field{name: fill(argument.get("Argument.name")), value: fill(argument.get("Argument.value"))}
		if f.name == "" {
			raw.WriteString(f.value)
			continue
		}
		if !argument.is("HTTPArgument.always_encode") {
			f.name, f.value = unescape(f.name), unescape(f.value)
		}
		fields = append(fields, f)
	}
	switch {
	case raw.Len() > 0:
		c.setBody(raw.String())
	case !c.writes() || c.method == http.MethodDelete:
		c.query = append(c.query, fields...)
	case e.is("HTTPSampler.DO_MULTIPART_POST") && fields != nil:
		c.body = body{kind: multipartBody, fields: fields}
	case fields != nil:
		c.body = body{kind: formBody, fields: fields}
	}
	if e.child("HTTPsampler.Files").child("HTTPFileArgs.files").children != nil {
		c.body.leftOut = "the file that it uploads"
	}
}

var (
	headerPattern = regexp.MustCompile(`^(?:\(\?i\))?\^?([A-Za-z][\w-]*):(?: |\\s[*+]?)?(.+)$`)
	cookiePattern = regexp.MustCompile(`^(?i:set-cookie:(?: |\\s[*+]?)?)?([\w.-]+)=\(`)
)

func (p *plan) addExtractor(c *call, e *element) {
	get := func(property string) string { return e.get(e.tag + "." + property) }
	p.budget -= 64
	switch first := slices.Contains([]string{"", "0", "1"}, strings.TrimSpace(get("match_number"))); {
	case e.tag == "JSONPostProcessor":
		paths := strings.Split(get("jsonPathExprs"), ";")
		for i, name := range strings.Split(get("referenceNames"), ";") {
			if path := strings.TrimSpace(paths[min(i, len(paths)-1)]); jsonPath.MatchString(path) {
				p.addCapture(c, name, capture{from: "json", at: path})
			} else {
				p.note(&p.ToDo, "%s: write the capture of %q by hand, as its JSON path searches or filters.",
					p.where(e), name)
			}
		}
		return
	case e.tag == "RegexExtractor" && first && slices.Contains([]string{"", "$1$"}, strings.TrimSpace(get("template"))):
		if p.addPattern(c, get("refname"), get("regex"), get("useHeaders")) {
			return
		}
	case e.tag == "BoundaryExtractor" && first && get("rboundary") != "":
		pattern := regexp.QuoteMeta(get("lboundary")) + "(.*?)" + regexp.QuoteMeta(get("rboundary"))
		if p.addPattern(c, get("refname"), pattern, get("useHeaders")) {
			return
		}
	}
	p.note(&p.ToDo, "%s: write the capture of this %s by hand, as it has no equivalent.", p.where(e), e.tag)
}

var jsonPath = regexp.MustCompile(`^\$?(\.?[^.\[\]*?()$]+|\.?\[\d+\]|\.?\['[^']+'\])*$`)

func (p *plan) addPattern(c *call, name, pattern, source string) bool {
	compiled, err := regexp.Compile(pattern)
	if err != nil || compiled.NumSubexp() == 0 || strings.Contains(pattern, "${") {
		return false
	}
	switch cookie, header := cookiePattern.FindStringSubmatch(pattern), headerPattern.FindStringSubmatch(pattern); {
	case source == "" || source == "false":
		p.addCapture(c, name, capture{from: "matches", at: pattern})
	case source == "true" && cookie != nil:
		p.addCapture(c, name, capture{from: "cookie", at: cookie[1]})
	case source == "true" && header != nil:
		p.addCapture(c, name, capture{from: "header", at: header[1], matches: header[2]})
	default:
		return false
	}
	return true
}

func (p *plan) addCapture(c *call, variable string, found capture) {
	variable = strings.TrimSpace(variable)
	if found.name, _ = p.nameFor("extractor", variable); orderName.MatchString(stem(variable)) && c.role != login {
		found.name = "order"
	}
	p.variables[variable] = p.holes.variable(found.name)
	c.captures = append(c.captures, &found)
}
