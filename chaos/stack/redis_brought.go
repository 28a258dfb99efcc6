package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/redisurl"
	"seckillctl/internal/service/part"
)

// identify asks a Redis that the user brings whether it is a sentinel, a node of a cluster or a replica. One that does
// not say counts as a lone master.
func (p *Part) identify(ctx context.Context) {
	if p.Is != part.Redis || p.Start != "" || p.Container != "" && p.Addresses == nil {
		return
	}
	for _, password := range slices.Compact([]string{p.Password, ""}) { // sentinels often have none
		options := redis.Options{Addr: p.Node().Address, Username: p.User, Password: password}
		client := redisurl.Node(options, startTimeout/10, nil)
		defer client.Close()
		info := client.InfoMap(ctx)
		if info.Err() != nil {
			continue
		}
		p.isReplica = info.Item("Replication", "role") == "slave"
		p.mode = part.Topology(cmp.Or(info.Item("Server", "redis_mode"), info.Item("Server", "server_mode")))
		p.masterName, p.sentinelsLocked = "", password != ""
		if masters := info.Val()["Sentinel"]; masters["sentinel_masters"] == "1" {
			name, _, _ := strings.Cut(masters["master0"], ",")
			p.masterName = strings.TrimPrefix(name, "name=")
		}
		return
	}
}

// asFound is the part's location with the topology that identify has found.
func (p *Part) asFound() part.Location {
	at := p.location
	if p.mode == part.Cluster || p.masterName != "" {
		at.Topology, at.Master, at.SentinelsLocked = p.mode, p.masterName, p.sentinelsLocked
	}
	return at
}

// IsMaster reports whether a fault on the part's process can hit a Redis master.
func (p *Part) IsMaster() bool { return p.mode != part.Sentinel && !p.isReplica }

// masterAddress is where the master of the sale listens now.
func (p *Part) masterAddress(ctx context.Context) (string, error) {
	if p.Start != "" || !p.mode.IsReplicated() {
		shard, err := p.Redis(ctx)
		if err != nil {
			return "", err
		}
		master, _, err := shard.Master(ctx)
		if err != nil {
			return "", err
		}
		return master.Address, nil
	}
	switch {
	case p.mode == part.Sentinel && p.masterName == "":
		return "", fmt.Errorf("the sentinels of %s watch several masters; name the sale's master as a part", p.Name)
	case p.mode == part.Cluster && p.SaleKey == "":
		return "", fmt.Errorf("%s is a Cluster, and nothing says which of its masters holds the sale; "+
			"add a stock probe that reads a key from ${%s}", p.Name, p.Variable("URL"))
	}
	var err error
	for _, seed := range p.location.Addresses {
		var master string
		if master, err = p.askForMaster(ctx, seed); err == nil {
			return master, nil
		}
	}
	return "", err
}

func (p *Part) askForMaster(ctx context.Context, seed string) (string, error) {
	options := redis.Options{Addr: seed}
	if p.mode == part.Cluster || p.sentinelsLocked {
		options.Username, options.Password = p.User, p.Password
	}
	client := redisurl.Node(options, adminTimeout, nil)
	defer client.Close()
	if p.mode == part.Cluster {
		owner, _, err := redisurl.ClusterShard(ctx, client, p.SaleKey)
		return owner.Address, err
	}
	address, err := client.Do(ctx, "SENTINEL", "get-master-addr-by-name", p.masterName).StringSlice()
	if err != nil || len(address) != 2 {
		return "", cmp.Or(err, errors.New("a sentinel does not know the master"))
	}
	return net.JoinHostPort(address[0], address[1]), nil
}

// OnMaster calls use with a client of the sale's master. It refuses a master on a host that the user has not named.
func (p *Part) OnMaster(ctx context.Context, use func(*redis.Client) error) (node string, _ error) {
	address, err := p.masterAddress(ctx)
	if err != nil {
		return "", err
	}
	node = p.Name
	if known := p.stack.nodeAt(address); known != nil {
		node = known.Name
	}
	host, _, _ := net.SplitHostPort(address) // a malformed one cannot be dialled
	ip, _ := netip.ParseAddr(host)
	if !ip.IsLoopback() && p.Service == "" &&
		!slices.ContainsFunc(p.Addresses, func(named string) bool { return strings.HasPrefix(named, host+":") }) {
		return node, fmt.Errorf("the master of %s is %s, which the target file does not name; "+
			"name it as a part, with --allow-host %s", p.Name, address, host)
	}
	client := redisurl.Node(redis.Options{Addr: address, Username: p.User, Password: p.Password}, startTimeout/10, nil)
	defer client.Close()
	return node, use(client)
}
