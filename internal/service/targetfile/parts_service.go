package targetfile

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"seckillctl/internal/load/transport"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/command"
	"seckillctl/internal/service/internal/parse"
	"seckillctl/internal/service/part"
)

const maxInitBytes = 64 << 20

var startsContainer = regexp.MustCompile(`(^|[\s;&|/])(docker|podman|docker-compose)\s([^;&|]*\s)?(run|up|start|exec)\s`)

// Init is what prepares a part, once, before the service starts: a command, or else the text of an SQL file.
type Init struct {
	Part      string
	Command   *command.Script
	Path, SQL string
}

// connectParts works out which part calls which, where each listens and in which order they start.
func (c compiler) connectParts(spec fileSpec) {
	parts := c.file.Parts
	for i := range parts {
		p := &parts[i]
		own := partCompiler{c, "parts." + p.Name, spec.Parts[p.Name]}
		named, shared := own.compileRun(p, spec.Parts)
		for k, variable := range append(named, shared...) {
			for j := range parts {
				if called := &parts[j]; called.IsAddress(variable) {
					called.FreePort = true
					called.Called, p.Calls = called.Called || i != j, p.Calls || i != j && called.Proxy == ""
					if i != j && k < len(named) {
						p.Given = append(p.Given, called.Name)
					}
				}
			}
		}
		own.compileInit(*p)
	}
	c.orderParts()
	for i := range parts {
		c.findAddress(&parts[i])
	}
	linkComposeServices(parts)
}

// orderParts checks the key after, and marks the parts of the service.
func (c compiler) orderParts() {
	parts := c.file.Parts
	for i, p := range parts {
		key, before := "parts."+p.Name+".after", slices.Clone(p.After)
		for _, name := range p.After {
			if _, found := part.Find(parts, name); !found {
				c.Problemf(key, "%s", input.Unknown("part", name, part.Names(parts)))
			}
		}
		inService := p.Is == part.Server || p.Is == part.Worker
		for j := 0; j < len(before); j++ {
			earlier, _ := part.Find(parts, before[j])
			inService = inService || earlier.Is == part.Server || earlier.Is == part.Worker
			for _, name := range earlier.After {
				if !slices.Contains(before, name) {
					before = append(before, name)
				}
			}
		}
		if parts[i].InService = inService; slices.Contains(before, p.Name) {
			c.Problemf(key, "%s would wait for itself; remove one after from this circle", p.Name)
		} else if p.Start != "" && p.After != nil {
			c.Problemf(key, "the stores that seckillctl starts come before all other parts; remove after")
		}
	}
}

// findAddress gives a server that is told no port the address in url, where its own configuration must put it.
func (c compiler) findAddress(p *part.Spec) {
	named := func(suffix string) bool { return bytes.Contains(c.file.text, []byte(p.Variable(suffix))) }
	p.FreePort = p.Run != "" && p.Addresses == nil && (p.FreePort || named("PORT") || named("URL"))
	if p.FreePort || p.Addresses != nil || p.Start != "" || p.Service != "" {
		return
	}
	servers := slices.DeleteFunc(slices.Clone(c.file.Parts), func(s part.Spec) bool { return s.Is != part.Server })
	urlIsFixed := !slices.ContainsFunc(c.Endpoints, func(e transport.Endpoint) bool { return e.Address == standIn })
	switch needsOne := p.Is == part.Server && p.ReadyLog == nil || p.ReadyPath != "" || p.Proxy != ""; {
	case p.Is == part.Server && len(servers) == 1 && len(c.Endpoints) == 1 && urlIsFixed:
		p.Addresses = []string{c.Endpoints[0].Address}
	case needsOne && p.Run != "" && p.ReadyPath == "" && p.Proxy == "":
		c.Problemf("parts."+p.Name, "say where it listens: add address, or pass it ${%s} in run or env; "+
			"if it listens on a Unix socket, add ready: {log: REGEXP} instead", p.Variable("PORT"))
	case needsOne && p.Run != "":
		c.Problemf("parts."+p.Name, "say where it listens: add address, or pass it ${%s} in run or env",
			p.Variable("PORT"))
	case p.ReadyPath != "":
		c.Problemf("parts."+p.Name, "say where it listens: add address")
	}
}

// linkComposeServices puts a proxy between the service and each store of a Compose file. The proxy listens on the
// address that this machine has in a Docker network, and only on Linux does it have one.
func linkComposeServices(parts []part.Spec) {
	has := func(inService bool) bool {
		return slices.ContainsFunc(parts, func(p part.Spec) bool { return p.Service != "" && p.InService == inService })
	}
	if runtime.GOOS != "linux" || !has(true) || !has(false) {
		return
	}
	for i, p := range parts {
		if p.Service != "" {
			parts[i].Calls, parts[i].Called = p.InService, p.Called || !p.InService
		}
	}
}

func (c partCompiler) compileInit(p part.Spec) {
	key, text := c.key+".init", c.spec.Init
	if text == "" {
		return
	}
	init := Init{Part: p.Name, Path: c.Beside(text)}
	_, missing := os.Stat(init.Path)
	if !strings.EqualFold(filepath.Ext(text), ".sql") || missing != nil && strings.Contains(text, " ") {
		c.file.Inits = append(c.file.Inits, Init{Part: p.Name, Command: command.Compile(c.Context, key, text)})
		return
	}
	sql, err := input.ReadText(init.Path, maxInitBytes)
	switch init.SQL = string(sql); {
	case err != nil:
		c.Problemf(key, "%v", err)
	case !p.Is.IsSQL():
		c.Problemf(key, "an SQL file needs a mysql or postgres part; write a command instead")
	case p.Start == "" && p.Service == "" && (p.User == "" || p.Run == "" && p.Addresses == nil):
		c.Problemf(key, "seckillctl must log in to run an SQL file; add address, user, password and database")
	}
	c.file.Inits = append(c.file.Inits, init)
}

// compileRun checks what belongs to a run command, and returns the variables that the part names: those meant for it,
// and those in a template that other parts use too.
func (c partCompiler) compileRun(p *part.Spec, all map[string]partSpec) (named, shared []string) {
	spec := c.spec
	if p.Run == "" {
		for _, key := range []string{"env", "dir", "files", "restart"} {
			if c.Has(c.key + "." + key) {
				c.Problemf(c.key+"."+key, "this is only for a part with run; remove it")
			}
		}
		return nil, nil
	}
	if startsContainer.MatchString(p.Run + " ") {
		c.Problemf(c.key+".run", "a signal to this command would not reach the container; "+
			"start the container yourself and name it with container, or use a Compose file")
	}
	into := &named
	check := func(key, template string) {
		part.Fill(template, func(name string) string {
			if *into = append(*into, name); !slices.Contains(parse.RunVariables, name) {
				c.LookupEnv(key, name)
			}
			return ""
		})
	}
	command.Compile(c.Context, c.key+".run", p.Run)
	named, p.Env, p.Dir, p.Files = part.NamedIn(p.Run), spec.Env, spec.Dir, map[string]string{}
	check(c.key+".dir", spec.Dir)
	for _, name := range slices.Sorted(maps.Keys(spec.Env)) {
		check(c.key+".env."+name, spec.Env[name])
		c.NoteSecret(name, spec.Env[name])
		c.NotePasswords(spec.Env[name])
	}
	for _, path := range slices.Sorted(maps.Keys(spec.Files)) {
		key := c.key + ".files." + path
		text, err := input.ReadText(c.Beside(spec.Files[path]), input.MaxYAMLBytes)
		if err != nil {
			c.Problemf(key, "%v", err)
		} else if !filepath.IsLocal(path) || filepath.Clean(path) == "." {
			c.Problemf(key, "the file is written into the part's own folder; give a path such as conf/app.yaml")
		}
		into = &named
		for name, other := range all {
			if name != p.Name && slices.Contains(slices.Collect(maps.Values(other.Files)), spec.Files[path]) {
				into = &shared
			}
		}
		for i, line := range strings.Split(string(text), "\n") {
			check(fmt.Sprintf("%s.%s:%d", key, spec.Files[path], i+1), line)
		}
		p.Files[filepath.Clean(path)] = string(text)
	}
	if spec.Dir != "" && len(spec.Files) > 0 && !slices.Contains(named, p.Variable("DIR")) {
		c.Problemf(c.key+".dir", "the files are written to ${%s}, where the command would not find them; "+
			"remove dir, or pass that folder to the command", p.Variable("DIR"))
	}
	if p.Restart = spec.Restart == "always"; !slices.Contains([]string{"", "always", "no"}, spec.Restart) {
		c.Problemf(c.key+".restart", "write restart: always, or remove the key")
	}
	return named, shared
}
