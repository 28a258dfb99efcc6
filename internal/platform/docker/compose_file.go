package docker

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
)

// keys is a mapping of a Compose file. Most of its keys mean nothing here, and must be passed on as they are.
type keys = map[string]any

// ComposeFile is a Compose file as `compose config` prints it, changed so that it shares nothing with a copy that the
// user may be running.
type ComposeFile struct {
	tree     keys
	services map[string]keys
	names    map[string][]string // by which other containers reach each service
	ports    map[string][]int    // that each service declares
}

// ParseCompose reads the output of `compose config`.
func ParseCompose(config []byte, project string) (*ComposeFile, error) {
	f := &ComposeFile{services: map[string]keys{}, names: map[string][]string{}, ports: map[string][]int{}}
	if err := yaml.Unmarshal(config, &f.tree); err != nil {
		return nil, err
	}
	delete(f.tree, "name")
	for _, kind := range []string{"volumes", "networks"} {
		for _, value := range mapping(f.tree, kind) {
			if shared, _ := value.(keys); shared["external"] == nil || shared["external"] == false {
				delete(shared, "name") // without it, the project's name is part of the name
			}
		}
	}
	services := mapping(f.tree, "services")
	for name := range services {
		f.services[name] = mapping(services, name)
		f.readNames(name)
		f.readPorts(name)
	}
	f.renameBuiltImages(project)
	return f, nil
}

// renameBuiltImages keeps a build from replacing an image of the user's.
func (f *ComposeFile) renameBuiltImages(project string) {
	renamed := map[any]string{}
	for i, name := range f.Services() {
		if service := f.services[name]; service["build"] != nil && service["image"] != nil {
			renamed[service["image"]] = fmt.Sprint(project, "-image-", i)
		}
	}
	for _, service := range f.services {
		if name, isBuilt := renamed[service["image"]]; isBuilt {
			service["image"] = name
		}
	}
}

// mapping returns the mapping under a key, and makes an empty one if there is none.
func mapping(parent keys, key string) keys {
	child, isMapping := parent[key].(keys)
	if !isMapping {
		child = keys{}
		for _, name := range texts(parent[key]) { // some keys may be a list of names instead
			child[name] = nil
		}
		parent[key] = child
	}
	return child
}

// texts reads a list, or a mapping as a list of KEY:VALUE.
func texts(value any) (list []string) {
	items, _ := value.([]any)
	for _, item := range items {
		list = append(list, fmt.Sprint(item))
	}
	pairs, _ := value.(keys)
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		list = append(list, fmt.Sprint(key, ":", pairs[key]))
	}
	return list
}

// networksOf is empty for a service that shares another's network.
func networksOf(service keys) keys {
	if service["network_mode"] != nil {
		return nil
	}
	networks := mapping(service, "networks")
	if len(networks) == 0 {
		networks["default"] = nil
	}
	return networks
}

// readNames also turns a container's fixed name, which only one container can have, into an alias.
func (f *ComposeFile) readNames(name string) {
	service := f.services[name]
	f.names[name] = append(f.names[name], name)
	if hostname, has := service["hostname"].(string); has {
		f.names[name] = append(f.names[name], hostname)
	}
	fixed, hasFixed := service["container_name"].(string)
	delete(service, "container_name")
	networks := networksOf(service)
	for network := range networks {
		aliases := texts(mapping(networks, network)["aliases"])
		if hasFixed {
			aliases = append(aliases, fixed)
			mapping(networks, network)["aliases"] = aliases
		}
		f.names[name] = append(f.names[name], aliases...)
	}
	for _, link := range texts(service["links"]) {
		if linked, alias, hasAlias := strings.Cut(link, ":"); hasAlias {
			f.names[linked] = append(f.names[linked], alias)
		}
	}
}

// readPorts also moves the published ports to loopback.
func (f *ComposeFile) readPorts(name string) {
	service := f.services[name]
	written, _ := service["ports"].([]any)
	var moved, inside []string
	for _, port := range written {
		short := fmt.Sprint(port)
		if long, isLong := port.(keys); isLong {
			text := func(key string) string { return strings.TrimSuffix(fmt.Sprint(long[key]), "<nil>") }
			short = strings.TrimSuffix(text("published")+":"+text("target")+"/"+text("protocol"), "/")
		}
		fields := strings.Split(":"+short, ":")
		published, target := fields[len(fields)-2], fields[len(fields)-1]
		moved, inside = append(moved, fmt.Sprintf("%s:%s:%s", loopback, published, target)), append(inside, target)
	}
	if moved != nil {
		service["ports"] = moved
	}
	for _, port := range append(inside, texts(service["expose"])...) {
		if number, err := strconv.Atoi(strings.TrimSuffix(port, "/tcp")); err == nil {
			f.ports[name] = append(f.ports[name], number)
		}
	}
}

// Publish makes a port of a service reachable on loopback.
func (f *ComposeFile) Publish(service string, published, inside int) {
	ports, _ := f.services[service]["ports"].([]string)
	f.services[service]["ports"] = append(ports, fmt.Sprintf("%s:%d:%d", loopback, published, inside))
}

// Divert makes the names of a service lead, for one caller, to an address on an existing network.
func (f *ComposeFile) Divert(caller, service, network string, to netip.Addr) {
	mapping(f.tree, "networks")[network] = keys{"external": true}
	networksOf(f.services[caller])[network] = keys{}
	hosts, seen := f.services[caller]["extra_hosts"].([]string)
	if !seen {
		hosts = texts(f.services[caller]["extra_hosts"])
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(f.names[service]))) {
		hosts = append(hosts, name+":"+to.String())
	}
	f.services[caller]["extra_hosts"] = hosts
}

// JSON is the file's text. JSON is YAML too, and means the same in every version of it.
func (f *ComposeFile) JSON() ([]byte, error) { return json.Marshal(f.tree) }
