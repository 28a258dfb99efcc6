package docker

import (
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Services lists the services' names, sorted.
func (f *ComposeFile) Services() []string { return slices.Sorted(maps.Keys(f.services)) }

// Ports are the TCP ports that a service publishes or exposes, as numbered inside it.
func (f *ComposeFile) Ports(service string) []int { return f.ports[service] }

// ServiceCalled returns the service that other containers reach by a host name, or "".
func (f *ComposeFile) ServiceCalled(host string) string {
	for service, names := range f.names {
		if slices.Contains(names, host) {
			return service
		}
	}
	return ""
}

// Has reports whether a service has a key, such as build.
func (f *ComposeFile) Has(service, key string) bool { return f.services[service][key] != nil }

// IsScaled reports whether a service has more than one container.
func (f *ComposeFile) IsScaled(service string) bool {
	deploy, _ := f.services[service]["deploy"].(keys)
	return slices.ContainsFunc([]any{f.services[service]["scale"], deploy["replicas"]},
		func(count any) bool { return count != nil && fmt.Sprint(count) != "1" })
}

// DependsOn reports whether Compose starts another service before this one.
func (f *ComposeFile) DependsOn(service, other string) bool {
	before := []string{service}
	for i := 0; i < len(before); i++ {
		for _, entry := range append(texts(f.services[before[i]]["depends_on"]), texts(f.services[before[i]]["links"])...) {
			if name, _, _ := strings.Cut(entry, ":"); !slices.Contains(before, name) {
				before = append(before, name)
			}
		}
	}
	return slices.Contains(before[1:], other)
}

var flagWithValue = regexp.MustCompile(`--([\w.-]+)[= ]+["']?([^\s"']+)`)

// settingsOf returns a service's environment variables, and the long flags of its command without their dashes.
func (f *ComposeFile) settingsOf(service string) map[string]string {
	settings := map[string]string{}
	command, _ := f.services[service]["command"].(string)
	for _, flag := range flagWithValue.FindAllStringSubmatch(command+strings.Join(texts(f.services[service]["command"]), " "), -1) {
		settings[flag[1]] = strings.ReplaceAll(flag[2], "$$", "$")
	}
	environment, _ := f.services[service]["environment"].(keys)
	for name, value := range environment {
		if value != nil {
			settings[name] = strings.ReplaceAll(fmt.Sprint(value), "$$", "$")
		}
	}
	return settings
}

// Settings yields the variables and flags of all services.
func (f *ComposeFile) Settings() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for service := range f.services {
			for name, value := range f.settingsOf(service) {
				if !yield(name, value) {
					return
				}
			}
		}
	}
}

// Variable returns the first of these variables or flags that a service sets.
func (f *ComposeFile) Variable(service string, names ...string) string {
	settings := f.settingsOf(service)
	for _, name := range names {
		if value, isSet := settings[name]; isSet {
			return value
		}
	}
	return ""
}
