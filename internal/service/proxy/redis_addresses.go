package proxy

import (
	"cmp"
	"net"
	"slices"
	"strconv"
	"strings"
)

// addressReplies has the commands whose replies carry the addresses of nodes, and where in the reply they are.
var addressReplies = map[string]func(*readdressing, respValue){
	"sentinel get-master-addr-by-name": (*readdressing).pair,
	"sentinel master":                  (*readdressing).instance,
	"sentinel masters":                 each((*readdressing).instance),
	"sentinel sentinels":               each((*readdressing).instance),
	"sentinel replicas":                each((*readdressing).replica),
	"sentinel slaves":                  each((*readdressing).replica),
	"cluster slots":                    each((*readdressing).slotRange),
	"cluster shards":                   each((*readdressing).shard),
	"cluster nodes":                    (*readdressing).nodeLines,
	"cluster replicas":                 each((*readdressing).nodeLines),
	"cluster slaves":                   each((*readdressing).nodeLines),
	"role":                             (*readdressing).role,
}

func each(find func(*readdressing, respValue)) func(*readdressing, respValue) {
	return func(r *readdressing, list respValue) {
		for _, item := range list.items {
			find(r, item)
		}
	}
}

// readdressing collects the changes to one reply. Whatever it does not change stays the same, byte for byte.
type readdressing struct {
	readdress func(hostPort string) string
	askedHost string // what an empty host stands for
	edits     []edit
}

type edit struct {
	value respValue
	text  string
}

func (r *readdressing) set(value respValue, text string) {
	if value.kind != 0 && value.items == nil && !value.is(text) {
		r.edits = append(r.edits, edit{value, text})
	}
}

// apply appends the reply, with the changes, to out.
func (r *readdressing) apply(out, reply []byte) []byte {
	slices.SortFunc(r.edits, func(a, b edit) int { return a.value.start - b.value.start })
	done := 0
	for _, edit := range r.edits {
		out = edit.value.appendAs(append(out, reply[done:edit.value.start]...), edit.text)
		done = edit.value.end
	}
	r.edits = nil
	return append(out, reply[done:]...)
}

// translate returns false for an address that stays. Redis writes "?" and port 0 for what it does not know.
func (r *readdressing) translate(host, port string) (newHost, newPort string, changed bool) {
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 || host == "?" {
		return host, port, false
	}
	old := net.JoinHostPort(cmp.Or(strings.Trim(host, "[]"), r.askedHost), port)
	next := r.readdress(old)
	newHost, newPort, err := net.SplitHostPort(next)
	if err != nil || next == old {
		return host, port, false
	}
	return newHost, newPort, true
}

// joined translates HOST:PORT, which Redis writes without brackets even for IPv6.
func (r *readdressing) joined(address string) (next, host string, changed bool) {
	colon := strings.LastIndexByte(address, ':')
	if colon < 0 {
		return address, "", false
	}
	host, port, changed := r.translate(address[:colon], address[colon+1:])
	return host + ":" + port, host, changed
}

// node changes a host and its port. The node's other names get the new host too, since a client may prefer them.
func (r *readdressing) node(host, port respValue, otherNames ...respValue) {
	newHost, newPort, changed := r.translate(string(host.text), string(port.text))
	if !changed {
		return
	}
	r.set(host, newHost)
	r.set(port, newPort)
	for _, name := range otherNames {
		if len(name.text) > 0 {
			r.set(name, newHost)
		}
	}
}

func (r *readdressing) pair(v respValue) { r.node(v.item(0), v.item(1)) }

func (r *readdressing) instance(v respValue) { r.node(v.field("ip"), v.field("port")) }

func (r *readdressing) replica(v respValue) {
	r.instance(v)
	r.node(v.field("master-host"), v.field("master-port"))
	if name, _, changed := r.joined(string(v.field("name").text)); changed {
		r.set(v.field("name"), name)
	}
}

func (r *readdressing) role(v respValue) {
	if v.item(0).is("master") {
		each((*readdressing).pair)(r, v.item(2))
	} else if v.item(0).is("slave") {
		r.node(v.item(1), v.item(2))
	}
}

func (r *readdressing) slotRange(v respValue) {
	for _, node := range v.items[min(2, len(v.items)):] {
		r.node(node.item(0), node.item(1), node.item(3).field("ip"), node.item(3).field("hostname"))
	}
}

func (r *readdressing) shard(v respValue) {
	for _, node := range v.field("nodes").items {
		if endpoint := node.field("endpoint"); endpoint.is("?") {
			r.node(node.field("ip"), node.field("port"), node.field("hostname"))
		} else {
			r.node(endpoint, node.field("port"), node.field("ip"), node.field("hostname"))
		}
	}
}

// nodeLines changes lines of the form ID IP:PORT@BUSPORT[,HOSTNAME[,KEY=VALUE]] REST.
func (r *readdressing) nodeLines(v respValue) {
	lines := strings.Split(string(v.text), "\n")
	for i, line := range lines {
		words := strings.SplitN(line, " ", 3)
		if len(words) < 3 {
			continue
		}
		names := strings.Split(words[1], ",")
		address, _, _ := strings.Cut(names[0], "@")
		next, host, changed := r.joined(address)
		if !changed {
			continue
		}
		names[0] = next + names[0][len(address):]
		if len(names) > 1 && names[1] != "" {
			names[1] = host
		}
		words[1] = strings.Join(names, ",")
		lines[i] = strings.Join(words, " ")
	}
	r.set(v, strings.Join(lines, "\n"))
}

// redirect changes the errors MOVED SLOT ADDRESS and ASK SLOT ADDRESS.
func (r *readdressing) redirect(v respValue) {
	words := strings.SplitN(string(v.text), " ", 4)
	if len(words) == 3 && (words[0] == "MOVED" || words[0] == "ASK") {
		words[2], _, _ = r.joined(words[2])
		r.set(v, strings.Join(words, " "))
	}
}

// message changes Sentinel's announcement NAME OLDHOST OLDPORT NEWHOST NEWPORT.
func (r *readdressing) message(channel, text respValue) {
	if !channel.is("+switch-master") {
		return
	}
	if words := strings.SplitN(string(text.text), " ", 6); len(words) == 5 {
		words[1], words[2], _ = r.translate(words[1], words[2])
		words[3], words[4], _ = r.translate(words[3], words[4])
		r.set(text, strings.Join(words, " "))
	}
}
