package part

import (
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Location is where one caller reaches a part.
type Location struct {
	Address         string   // for a client that takes one address; under Sentinel it follows the master
	Addresses       []string // the sentinels or the cluster's nodes; otherwise Address alone
	Management      string   // the address of a started RabbitMQ's management API
	Topology        Topology // of a Redis
	Master          string   // what its sentinels call the master
	SentinelsLocked bool     // they want the password too
	Dir             string   // the scratch folder of a Run part
}

// Variable is the name of one of the part's variables, such as that for PORT.
func (s Spec) Variable(suffix string) string {
	return "SECKILL_" + strings.ToUpper(strings.ReplaceAll(s.Name, "-", "_")) + "_" + suffix
}

// Variables are what commands and templates are told of the part. Their names do not depend on the location.
func (s Spec) Variables(at Location) map[string]string {
	values := map[string]string{"USER": s.User, "PASSWORD": s.Password, "DATABASE": s.Database}
	if s.Start != "" || s.Run != "" || s.Service != "" || s.Addresses != nil {
		values["HOST"], values["PORT"], _ = net.SplitHostPort(at.Address)
		values["ADDRESSES"], values["URL"] = strings.Join(at.Addresses, ","), s.URL(at)
	}
	if s.Start == Sentinel || s.Is == Redis && !s.IsOurs() {
		values["MASTER"] = at.Master
	}
	if s.Is == RabbitMQ && s.Start != "" {
		values["MANAGEMENT_URL"] = (&url.URL{Scheme: "http", User: s.login(), Host: at.Management}).String()
	}
	if s.Run != "" {
		values["DIR"] = at.Dir
	}
	variables := map[string]string{}
	for suffix, value := range values {
		variables[s.Variable(suffix)] = value
	}
	return variables
}

// IsAddress reports whether a variable leads to the part.
func (s Spec) IsAddress(variable string) bool {
	return slices.ContainsFunc([]string{"HOST", "PORT", "ADDRESSES", "URL"},
		func(suffix string) bool { return variable == s.Variable(suffix) })
}

// URL is the part's address in the form that probes take.
func (s Spec) URL(at Location) string {
	u := url.URL{Scheme: string(s.Is), User: s.login(), Host: at.Address}
	if s.Database != "" {
		u.Path = "/" + s.Database
	}
	switch s.Is {
	case Server, Worker, Other, Nginx:
		u.Scheme = "http"
	case RabbitMQ:
		u.Scheme = "amqp"
	case Streams:
		u.Scheme = "redis"
	case Postgres:
		if s.Start != "" {
			u.RawQuery = "sslmode=disable"
		}
	}
	if at.Topology == "" || at.Topology == Standalone {
		return u.String()
	}
	var options []string
	for _, address := range at.Addresses[1:] {
		options = append(options, "addr="+address)
	}
	if at.Topology == Sentinel {
		if options = append(options, "master_name="+url.QueryEscape(at.Master)); !at.SentinelsLocked && s.Password != "" {
			u.User, options = nil, append(options, "password="+url.QueryEscape(s.Password))
		}
	}
	u.Scheme, u.Host, u.RawQuery = "redis+"+string(at.Topology), at.Addresses[0], strings.Join(options, "&")
	return u.String()
}

func (a Account) login() *url.Userinfo {
	switch {
	case a.Password != "":
		return url.UserPassword(a.User, a.Password)
	case a.User != "":
		return url.User(a.User)
	}
	return nil
}

var (
	reference      = regexp.MustCompile(`\$?\$\{[A-Za-z_][A-Za-z0-9_]*\}`)
	shellReference = regexp.MustCompile(`\$\{?(SECKILL_[A-Z0-9_]+)`)
)

// Fill replaces each ${NAME} by its value. $${NAME} becomes ${NAME}, for a file that has variables of its own.
func Fill(template string, value func(name string) string) string {
	return reference.ReplaceAllStringFunc(template, func(found string) string {
		if found[1] == '$' {
			return found[1:]
		}
		return value(found[2 : len(found)-1])
	})
}

// NamedIn lists the SECKILL_ variables that a shell command names.
func NamedIn(command string) (names []string) {
	for _, found := range shellReference.FindAllStringSubmatch(command, -1) {
		names = append(names, found[1])
	}
	return names
}

// ProxyAdvice says how to make the service reach the part through its proxy.
func (s Spec) ProxyAdvice() string {
	switch {
	case s.Is == Server || s.Is == Worker:
		return "give it the addresses of its stores as variables such as ${SECKILL_DB_PORT}, in run, env or files"
	case s.Proxy != "":
		return "make the service connect to " + s.Proxy + ", where the proxy listens"
	case s.Service != "":
		return "name the services that call it as server or worker parts, and let them connect to the host " + s.Service
	case s.Container != "" && s.Addresses == nil:
		return "add address and proxy to parts." + s.Name + ", and make the service connect to the proxy"
	}
	return "pass ${" + s.Variable("HOST") + "} and ${" + s.Variable("PORT") + "} to the service in run, env or files, " +
		"and check that it uses them; or add a fixed proxy address to parts." + s.Name
}
