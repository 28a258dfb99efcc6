//go:build bench

package bench

import (
	"fmt"
	"net"
	"net/netip"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"

	"seckillctl/internal/platform/testenv"
	"seckillctl/internal/service/proxy"
)

// TestProxy sends GET from redis-benchmark to Redis. The proxies have no fault, and are all that this process runs.
func TestProxy(t *testing.T) {
	program := testenv.Program(t, "redis-benchmark", "redis-tools")
	_, redis := testenv.Redis(t)
	direct := redis.Options().Addr
	const megabyte = 1_000_000
	if err := redis.MSet(t.Context(), "small", "100", "large", strings.Repeat("x", megabyte)).Err(); err != nil {
		t.Fatal(err)
	}
	ways := []struct{ name, address string }{
		{"the proxy", ownProxy(t, direct, nil)},
		{"the proxy, reading Redis", ownProxy(t, direct, func(address string) string { return address })},
		{"toxiproxy", peerProxy(t, direct)},
		{"a direct link", direct},
	}
	rate := func(address string, requests int, load []string) float64 {
		host, port, _ := net.SplitHostPort(address) // a listener gave it
		output, _ := execute(t, exec.Command(program, slices.Concat([]string{
			"-h", host, "-p", port, "-a", redis.Options().Password, "--csv", "-n", strconv.Itoa(requests),
		}, load)...), 0)
		figure := regexp.MustCompile(`"GET \w+","([\d.]+)"`).FindStringSubmatch(output)
		if figure == nil {
			t.Fatalf("no figure in:\n%s", output)
		}
		perSecond, _ := strconv.ParseFloat(figure[1], 64) // digits, by the pattern
		return perSecond
	}
	asIs := func(n float64) float64 { return n }
	for _, c := range []struct {
		unit, load string
		trial      int // requests of a first run, which finds how many fill a round
		score      func(perSecond float64) float64
	}{
		{"ns per round trip, 1 connection", "-c 1 GET small", 5_000, func(n float64) float64 { return 1e9 / n }},
		{"requests per second, 64 connections", "-c 64 GET small", 20_000, asIs},
		{"the same, in pipelines of 32", "-c 64 -P 32 GET small", 320_000, asIs},
		{"MB per second, 4 connections", "-c 4 GET large", 300, asIs},
	} {
		load := strings.Fields(c.load)
		contenders, costs := make([]contender, len(ways)), make([][]float64, len(ways))
		for i, way := range ways {
			requests := int(rate(way.address, c.trial, load) * length.Seconds())
			contenders[i] = contender{way.name, func() float64 {
				before := ownCPU(t)
				perSecond := rate(way.address, requests, load)
				costs[i] = append(costs[i], float64(ownCPU(t)-before)/float64(requests))
				return c.score(perSecond)
			}}
		}
		compare(c.unit, contenders...)
		for i, way := range ways[:len(ways)-1] {
			fmt.Printf("%s: %.0f ns of CPU per request\n", way.name, median(costs[i]))
		}
	}
}

func ownProxy(t *testing.T, upstream string, readdress func(string) string) string {
	destination := proxy.Destination{Address: upstream, Links: []*proxy.Link{proxy.NewLink(), proxy.NewLink()}}
	listener, err := proxy.Listen("127.0.0.1:0", proxy.Route{
		To: func(netip.Addr) (proxy.Destination, error) { return destination, nil }, Readdress: readdress,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(listener.Close)
	return listener.Address()
}

// peerProxy starts toxiproxy with no toxic and no log, which is its fastest setting.
func peerProxy(t *testing.T, upstream string) string {
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	peer := toxiproxy.NewProxy(server, "redis", "127.0.0.1:0", upstream)
	if err := peer.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(peer.Stop)
	return peer.Listen
}

func ownCPU(t *testing.T) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		t.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
