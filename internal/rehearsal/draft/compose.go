package draft

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/part"
)

// composeFile is the parts that a Compose file has.
type composeFile struct {
	path  string
	parts []composePart
}

type composePart struct {
	name, service string
	is            part.Type
	published     bool
}

// images tells a type by the last word of an image's name, as in bitnami/redis:7.
var images = []struct {
	is   part.Type
	name *regexp.Regexp
}{
	{part.Redis, regexp.MustCompile(`^(redis(-stack(-server)?)?|valkey|keydb|dragonfly)$`)},
	{part.MySQL, regexp.MustCompile(`^(mysql(-server)?|mariadb|percona(-server)?)$`)},
	{part.Postgres, regexp.MustCompile(`^(postgres(ql)?|postgis|timescaledb|pgvector)$`)},
	{part.RabbitMQ, regexp.MustCompile(`^rabbitmq$`)},
	{part.NATS, regexp.MustCompile(`^nats$`)},
	{part.Kafka, regexp.MustCompile(`^((cp-)?kafka|redpanda)$`)},
	{part.Other, regexp.MustCompile(`nginx|openresty|haproxy|traefik|envoy|caddy|zookeeper|etcd|consul|nacos|` +
		`rocketmq|mongo|memcached|elastic|kibana|minio|prometheus|grafana|jaeger|zipkin|mail|sentinel|admin|exporter|commander|insight|-ui$`)},
}

var (
	composeTag = regexp.MustCompile(`(?m)(: +)!(reset|override)\b`)
	// The YAML reader merges one mapping. What the others hold, such as logging, seldom says what a service is.
	mergeList  = regexp.MustCompile(`(<<: *)\[ *(\*[\w.-]+)[^\]\n]*\]`)
	imageName  = regexp.MustCompile(`([\w.-]+?)\}?(:[^/]*|@.*)?$`)
	notInName  = regexp.MustCompile(`^[^A-Za-z]+|[^\w-]+`)
	workerName = regexp.MustCompile(`(?i)worker|consumer|writer|celery|sidekiq|cron`)
	oneOffName = regexp.MustCompile(`(?i)migrat|seed|(^|[_-])(init|setup)($|[_-])`)
)

func readCompose(d *draft, path string, text []byte) error {
	const maxParts, longestName = 50, 36
	if d.compose != nil {
		return input.Errorf(path, "a target file names one Compose file; merge them first with: docker compose config")
	}
	var root input.Value
	plain := mergeList.ReplaceAllString(composeTag.ReplaceAllString(lineEnds.Replace(string(text)), "$1"), "$1$2")
	if _, err := input.DecodeYAML(path, []byte(plain), &root); err != nil {
		return err
	}
	d.compose = &composeFile{path: d.relative(path)}
	taken := map[string]bool{}
	for _, service := range under(root, "services").Items {
		has := func(key string) bool { return under(service, key).Kind != input.Null }
		replicas := cmp.Or(under(under(service, "deploy"), "replicas").Text, under(service, "scale").Text, "1")
		where := place(path, service.Line)
		switch {
		case service.Kind != input.Mapping:
			return input.Errorf(where, "a service needs keys such as image or build; check the indentation")
		case has("profiles") || has("network_mode") || replicas != "1" || oneOffName.MatchString(service.Key):
			d.note(&d.LeftOut, "%s: %q is no part, as it has a profile, a network_mode or replicas, or seems to run once.",
				where, service.Key)
			continue
		case len(d.compose.parts) == maxParts:
			d.note(&d.LeftOut, "%s: the services from here on, as the limit is %d parts.", path, maxParts)
			continue
		}
		name := cmp.Or(strings.Trim(notInName.ReplaceAllString(service.Key, "-"), "-"), "part")
		name = name[:min(len(name), longestName)]
		if taken[partVariable(name)] {
			name = d.newName(name + "_2")
		}
		taken[partVariable(name)] = true
		d.compose.parts = append(d.compose.parts, composePart{name, service.Key, guessType(service), has("ports")})
	}
	if d.compose.parts == nil {
		return input.Errorf(path, "no service here can be a part; give the Compose file that defines the services itself")
	}
	if under(root, "include").Kind != input.Null {
		d.note(&d.LeftOut, "%s: the services of the files that it includes.", path)
	}
	d.note(&d.Guesses, "What each part is, from its image, its name and its ports.")
	return nil
}

func under(mapping input.Value, key string) input.Value {
	if at := slices.IndexFunc(mapping.Items, func(item input.Value) bool { return item.Key == key }); at >= 0 {
		return mapping.Items[at]
	}
	return input.Value{}
}

func guessType(service input.Value) part.Type {
	has := func(key string) bool { return under(service, key).Kind != input.Null }
	name := strings.ToLower(service.Key)
	image := strings.ReplaceAll(under(service, "image").Text, ":-", "/") // the default of a variable
	found := imageName.FindStringSubmatch(image)
	if found != nil && !has("build") && !strings.Contains(name, "sentinel") {
		name = strings.ToLower(found[1])
	}
	for _, image := range images {
		if image.name.MatchString(name) && (image.is != part.Other || !has("build") || name == "nginx") {
			return image.is
		}
	}
	switch {
	case workerName.MatchString(service.Key):
		return part.Worker
	case has("ports") || has("expose"):
		return part.Server
	case has("build"):
		return part.Worker
	}
	return part.Other
}

func partVariable(name string) string { return part.Spec{Name: name}.Variable("PORT") }

// server names the part that buyers most likely connect to, or is "".
func (f *composeFile) server() (name string) {
	if f == nil {
		return ""
	}
	for _, p := range f.parts {
		if p.is == part.Server && p.published {
			return p.name
		} else if p.is == part.Server && name == "" {
			name = p.name
		}
	}
	return name
}

func (d *draft) renderCompose() string {
	if d.compose == nil {
		return ""
	}
	text := []byte("\ncompose: " + scalar(d.compose.path) + "\nparts:\n")
	for _, p := range d.compose.parts {
		text = fmt.Appendf(text, "  %s: {is: %s, service: %s}\n", scalar(p.name), p.is, scalar(inert(p.service)))
	}
	return string(text)
}
