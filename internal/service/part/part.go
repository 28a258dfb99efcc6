// Package part describes the pieces of a service: its stores, servers and workers. A target file and the reference
// stack both give such descriptions. Package stack starts the parts, and package chaos breaks them.
package part

import (
	"cmp"
	"crypto/rand"
	"regexp"
	"slices"
)

// Type is what a part is.
type Type string

// The types that a target file can name.
const (
	Redis    Type = "redis"
	MySQL    Type = "mysql"
	Postgres Type = "postgres"
	RabbitMQ Type = "rabbitmq"
	NATS     Type = "nats"
	Kafka    Type = "kafka"
	Server   Type = "server"
	Worker   Type = "worker"
	Other    Type = "other"
)

// The types that only the reference stack has.
const (
	SQLite  Type = "sqlite"
	Streams Type = "redis-streams" // a Redis that is only a queue
	Nginx   Type = "nginx"
)

// Types lists those that a target file can name.
var Types = []Type{Redis, MySQL, Postgres, RabbitMQ, NATS, Kafka, Server, Worker, Other}

// IsSQL reports whether the type is a database server.
func (t Type) IsSQL() bool { return t == MySQL || t == Postgres }

// UsualPort is the port on which the type listens by default, or 0.
func (t Type) UsualPort() int {
	return map[Type]int{Redis: 6379, MySQL: 3306, Postgres: 5432, RabbitMQ: 5672, NATS: 4222, Kafka: 9092}[t]
}

// Topology is how the nodes of a store that seckillctl starts are arranged. Only Redis has more than one.
type Topology string

// The topologies.
const (
	Standalone  Topology = "standalone"
	Sentinel    Topology = "sentinel"
	Cluster     Topology = "cluster"
	Independent Topology = "independent"
)

// MasterName is what the sentinels call the master.
const MasterName = "sale"

// IsReplicated reports whether a replica takes over from a lost master.
func (t Topology) IsReplicated() bool { return t == Sentinel || t == Cluster }

// Account is how clients log in to a store.
type Account struct{ User, Password, Database string }

// Spec is one part. At most one of Start, Run, Container and Service is set. With none, the part is only an address.
type Spec struct {
	Name string
	Is   Type
	Account

	Start     Topology
	Run       string
	Container string
	Service   string // of the Compose file

	// These belong to Run. Their variables are filled in when the part starts.
	Env     map[string]string
	Dir     string
	Files   map[string]string // the text of each template, by the path to write
	Restart bool

	After     []string
	ReadyLog  *regexp.Regexp
	ReadyPath string

	Addresses []string // where it listens, unless seckillctl chooses that
	FreePort  bool     // a Run part listens on a port that seckillctl chooses
	Proxy     string   // the fixed address of the one proxy that all callers share

	InService bool     // it is a server or a worker, or needs one, so it is stopped for a reset
	Called    bool     // other parts reach it through a proxy
	Calls     bool     // it reaches other parts through proxies of its own
	Given     []string // the parts whose addresses it is told, other than in a template that it shares
	Spare     bool     // a fault chooses it only by name
}

// HasProcess reports whether the part can be killed and paused.
func (s Spec) HasProcess() bool {
	return s.Is != SQLite && (s.IsOurs() || s.Container != "")
}

// IsOurs reports whether seckillctl starts and stops the part.
func (s Spec) IsOurs() bool { return s.Start != "" || s.Run != "" || s.Service != "" }

// WithAccount makes up what the account of a started store lacks. Redis and NATS need no password.
func (s Spec) WithAccount() Spec {
	const name = "seckill"
	if s.Start == "" {
		return s
	}
	if s.Is.IsSQL() || s.Is == RabbitMQ || s.Is == Streams || s.Is == NATS && s.User != "" {
		s.Password = cmp.Or(s.Password, rand.Text())
	}
	if s.Is.IsSQL() || s.Is == RabbitMQ || s.Is == NATS && s.Password != "" {
		s.User = cmp.Or(s.User, name)
	}
	if s.Is.IsSQL() {
		s.Database = cmp.Or(s.Database, name)
	}
	return s
}

// Find returns the part of that name.
func Find(parts []Spec, name string) (Spec, bool) {
	at := slices.IndexFunc(parts, func(s Spec) bool { return s.Name == name })
	if at < 0 {
		return Spec{}, false
	}
	return parts[at], true
}

// Names lists the parts' names.
func Names(parts []Spec) (names []string) {
	for _, s := range parts {
		names = append(names, s.Name)
	}
	return names
}
