package targetfile

import (
	"fmt"
	"maps"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"seckillctl/internal/load/transport"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/internal/parse"
	"seckillctl/internal/service/part"
)

const (
	maxParts = 50
	// standIn is the address of a part that has none until it starts. It lets the whole file be checked before that.
	standIn = "127.0.0.1:1"
)

var (
	partName    = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,39}$`)
	accountName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]{0,31}$`)
)

// declareParts checks what each part is and where it comes from, so that the rest of the file can use its variables.
func (c compiler) declareParts(spec fileSpec) {
	if len(spec.Parts) > maxParts {
		c.Problemf("parts", "%d parts are more than the limit of %d", len(spec.Parts), maxParts)
		return
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Parts)) {
		p := partCompiler{c, "parts." + name, spec.Parts[name]}.declare(name)
		for _, other := range c.file.Parts {
			if other.Variable("") == p.Variable("") {
				c.Problemf("parts."+name, "its variables would be those of %s; give it another name", other.Name)
			}
		}
		c.file.Parts = append(c.file.Parts, p)
	}
	c.Variables = map[string]string{}
	for _, p := range c.file.Parts {
		at := part.Location{Address: standIn, Addresses: []string{standIn, standIn}, Management: standIn, Dir: "."}
		at.Topology, at.Master = p.Start, part.MasterName
		if p.Addresses != nil && p.Service == "" {
			at.Address, at.Addresses = p.Addresses[0], p.Addresses
		}
		maps.Copy(c.Variables, p.Variables(at))
	}
	c.file.Variables = c.Variables
	c.compileCompose(spec.Compose)
}

func (c compiler) compileCompose(path string) {
	used := slices.ContainsFunc(c.file.Parts, func(p part.Spec) bool { return p.Service != "" })
	switch {
	case path == "" && used:
		c.Problemf("parts", "a part names a service, so say which Compose file has it, as in compose: compose.yaml")
	case path != "" && !used:
		c.Problemf("compose", "no part comes from this file; add one, as in parts: {cache: {is: redis, service: redis}}")
	case path != "":
		path, _ = c.Expand("compose", path)
		c.file.Compose = c.Beside(path)
		if _, err := input.ReadText(c.file.Compose, input.MaxYAMLBytes); err != nil {
			c.Problemf("compose", "%v", err)
		}
	}
}

// partCompiler checks one part.
type partCompiler struct {
	compiler
	key  string
	spec partSpec
}

func (c partCompiler) declare(name string) part.Spec {
	spec := c.spec
	p := part.Spec{Name: name, Is: part.Type(strings.ToLower(spec.Is)), Run: spec.Run, After: spec.After}
	if !partName.MatchString(name) {
		c.Problemf(c.key, "a name is up to 40 letters, digits, - and _, and starts with a letter")
	}
	if !slices.Contains(part.Types, p.Is) {
		types := strings.Fields(strings.Trim(fmt.Sprint(part.Types), "[]"))
		if spec.Is == "" {
			c.Problemf(c.key, "say what it is, as in is: redis; the types are %s", strings.Join(types, ", "))
		} else {
			c.Problemf(c.key+".is", "%s", input.Unknown("type", spec.Is, types))
		}
	}
	p.Start = c.topology(p.Is)
	p.Container, _ = c.Expand(c.key+".container", spec.Container)
	p.Service, _ = c.Expand(c.key+".service", spec.Service)
	switch sources := parse.CountTrue(p.Start != "", spec.Run != "", spec.Container != "", spec.Service != ""); {
	case sources > 1:
		c.Problemf(c.key, "a part comes from one of start, run, container and service; keep one")
	case sources == 0 && spec.Address == nil:
		c.Problemf(c.key, "say where it comes from, with start, run, container, service or address")
	}
	c.declareAddresses(&p)
	c.declareAccount(&p)
	c.declareReady(&p)
	return p
}

func (c partCompiler) topology(is part.Type) part.Topology {
	key, start := c.key+".start", part.Topology(strings.ToLower(c.spec.Start))
	switch {
	case start == "" || start == "false":
		return ""
	case is.UsualPort() == 0 || is == part.Kafka:
		c.Problemf(key, "seckillctl can start redis, mysql, postgres, rabbitmq and nats; "+
			"for this part, use run, container, service or address")
	case start.IsReplicated() && is == part.Redis:
		return start
	case start != "true" && start != part.Standalone:
		c.Problemf(key, "write start: true or, for Redis, start: sentinel or start: cluster")
	}
	return part.Standalone
}

func (c partCompiler) declareAddresses(p *part.Spec) {
	for i, raw := range c.spec.Address {
		key := input.Item(c.key+".address", i)
		switch address, host := c.hostPort(key, raw); {
		case address == "":
		case p.Start != "":
			c.Problemf(key, "seckillctl chooses the port of a store that it starts; "+
				"for a fixed address, write proxy: %s instead", address)
		case p.Service == "" && !transport.IsLoopback(host) && !c.allows(host):
			c.Problemf(key, "%s is not a loopback address; if it is yours to break, add --allow-host %s", host, host)
		default:
			p.Addresses = append(p.Addresses, address)
		}
	}
	if c.spec.Proxy == "" {
		return
	}
	key := c.key + ".proxy"
	address, host := c.hostPort(key, c.spec.Proxy)
	switch p.Proxy, p.Called = address, true; {
	case address == "":
	case !transport.IsLoopback(host):
		c.Problemf(key, "a proxy listens only on loopback; write it as in 127.0.0.1:6380")
	case c.spec.Address == nil && p.Start == "" && p.Service == "" && p.Run == "":
		c.Problemf(key, "the proxy must know where the part listens; add address")
	case slices.ContainsFunc(p.Addresses, func(own string) bool { return sameEndpoint(own, address) }):
		c.Problemf(key, "the part itself listens there; choose another port, and make the service connect to that")
	}
}

func sameEndpoint(a, b string) bool {
	plain := strings.NewReplacer("localhost:", "127.0.0.1:")
	return plain.Replace(strings.ToLower(a)) == plain.Replace(strings.ToLower(b))
}

// hostPort returns "" for an address that has a mistake.
func (c partCompiler) hostPort(key, raw string) (address, host string) {
	address, ok := c.Expand(key, raw)
	host, port, err := net.SplitHostPort(address)
	if number, _ := strconv.ParseUint(port, 10, 16); ok && err == nil && host != "" && number > 0 {
		return address, host
	}
	if ok {
		c.Problemf(key, `write it as HOST:PORT, as in "127.0.0.1:6379"`)
	}
	return "", ""
}

func (c partCompiler) declareAccount(p *part.Spec) {
	p.User, _ = c.Expand(c.key+".user", c.spec.User)
	p.Password, _ = c.Expand(c.key+".password", c.spec.Password)
	p.Database, _ = c.Expand(c.key+".database", c.spec.Database)
	*p = p.WithAccount()
	if c.Secrets.Add(p.Password); p.Start == "" {
		return
	}
	switch {
	case p.User != "" && p.Is == part.Redis:
		c.Problemf(c.key+".user", "a Redis that seckillctl starts has only its default user; remove user")
	case p.Database != "" && !p.Is.IsSQL():
		c.Problemf(c.key+".database", "only mysql and postgres have a database; remove it")
	case p.User != "" && !accountName.MatchString(p.User):
		c.Problemf(c.key+".user", "write up to 32 letters, digits, dots, - and _")
	case p.Database != "" && !accountName.MatchString(p.Database):
		c.Problemf(c.key+".database", "write up to 32 letters, digits, dots, - and _")
	case strings.ContainsFunc(p.Password, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsControl(r) }):
		c.Problemf(c.key+".password", "use only ASCII letters, digits and signs")
	}
}

func (c partCompiler) declareReady(p *part.Spec) {
	key, ready := c.key+".ready", c.spec.Ready
	if ready == nil {
		return
	}
	var err error
	switch {
	case (ready.Log == "") == (ready.Path == ""):
		c.Problemf(key, "give one of log and path, as in {log: consumer started} or {path: /health}")
	case p.Start != "":
		c.Problemf(key, "seckillctl knows when a store that it starts is ready; remove ready")
	case ready.Path != "":
		p.ReadyPath = "/" + strings.TrimPrefix(ready.Path, "/")
	case !p.HasProcess():
		c.Problemf(key+".log", "a part that is only an address has no log; use path, or add run or container")
	default:
		if p.ReadyLog, err = regexp.Compile("(?m)" + ready.Log); err != nil {
			c.Problemf(key+".log", "this is not a regular expression: %v; put \\ before a sign such as ( or [", err)
		}
	}
}
