package guard

import (
	"context"
	"net/netip"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"seckillctl/internal/platform/unit"
	"seckillctl/internal/settings"
	"seckillctl/server/internal/testbed"
)

const secret, admitted = "a secret", "admitted"

func verdict(refusal *Refusal) string {
	if refusal == nil {
		return admitted
	}
	return strconv.Itoa(refusal.Status) + " " + refusal.Rule
}

func from(buyer, address string) Caller {
	return Caller{Buyer: buyer, Peer: netip.MustParseAddr(address)}
}

func hourly(rate int) settings.Limit {
	return settings.Limit{Algorithm: settings.TokenBucket, Rate: rate, Per: unit.Duration(time.Hour)}
}

func strict() settings.Guards {
	config := settings.Default().Guards
	config.DenyAddresses, config.DenyAgents = []string{
		"192.0.2.9/24", "::ffff:203.0.113.0/120", "2001:db8:bad::1",
	}, []string{"Python"}
	config.PerBuyer, config.PerAddress, config.Overall = hourly(1), hourly(2), hourly(5)
	return config
}

func TestRulesRefuseInOrder(t *testing.T) {
	gate := New(strict(), nil, secret)
	gate.SetBans([]string{"ann"})
	gate.SetBans([]string{"mal"})
	for i, step := range []struct {
		caller Caller
		want   string
	}{
		{from("mal", "192.0.2.1"), "403 ban"},
		{from("ann", "192.0.2.1"), "403 denied-address"},
		{from("ann", "::ffff:192.0.2.1"), "403 denied-address"},
		{from("ann", "203.0.113.5"), "403 denied-address"},
		{from("ann", "2001:db8:bad::1%eth0"), "403 denied-address"},
		{Caller{Buyer: "ann", Agent: []byte("my pYTHON-requests/2")}, "403 denied-agent"},
		{from("ann", "198.51.100.1"), admitted},
		{from("ann", "198.51.100.1"), "429 per-buyer"},
		{from("bob", "::ffff:198.51.100.1"), admitted},
		{from("cat", "198.51.100.1"), "429 per-address"},
		{from("dan", "2001:db8::1"), admitted},
		{from("eve", "2001:db8::2"), admitted},
		{from("fay", "2001:db8::3"), "429 per-address"},
		{from("gus", "2001:db8:0:1::1"), admitted},
		{from("hal", "198.51.100.2"), "429 overall"},
	} {
		testbed.Equal(t, "step "+strconv.Itoa(i), verdict(gate.Admit(t.Context(), step.caller)), step.want)
	}
}

func TestDisabledGuardsAdmitEveryone(t *testing.T) {
	config := strict()
	config.Enabled = false
	gate := New(config, nil, secret)
	gate.SetBans([]string{"mal"})
	for range 10 {
		testbed.Equal(t, "verdict", verdict(gate.Admit(t.Context(), from("mal", "192.0.2.1"))), admitted)
	}
}

func TestDefaultsNeedNeitherRedisNorAllocations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate, caller := New(settings.Default().Guards, nil, secret), from("ann", "192.0.2.1")
		before := testutil.ToFloat64(buyerLimit.count)
		testbed.Equal(t, "allocations", testing.AllocsPerRun(1, func() { // after one run to warm up
			for range 4 {
				gate.Admit(t.Context(), caller)
			}
		}), 0)
		testbed.Equal(t, "refusals counted", testutil.ToFloat64(buyerLimit.count)-before, 3)
	})
}

func TestALeakyBucketHoldsACallerBackUntilTheyLeave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := settings.Default().Guards
		config.Overall = settings.Limit{Algorithm: settings.LeakyBucket, Rate: 10, Per: unit.Duration(time.Second)}
		gate, began := New(config, nil, secret), time.Now()
		for _, buyer := range []string{"ann", "bob", "cat"} {
			testbed.Equal(t, "verdict", verdict(gate.Admit(t.Context(), Caller{Buyer: buyer})), admitted)
		}
		gone, leave := context.WithCancel(t.Context())
		leave()
		testbed.Equal(t, "verdict after leaving", verdict(gate.Admit(gone, Caller{Buyer: "dan"})), "429 overall")
		testbed.Equal(t, "virtual time", time.Since(began), 200*time.Millisecond)
	})
}

func TestClientAddress(t *testing.T) {
	proxies := newNetworks([]string{"10.0.0.0/8", "fd00::1"})
	for name, c := range map[string]struct {
		peer  string
		lines []string
		want  string
	}{
		"untrusted peer":    {"192.0.2.1", []string{"198.51.100.1"}, "192.0.2.1"},
		"no header":         {"10.0.0.1", nil, "10.0.0.1"},
		"made-up left part": {"10.0.0.1", []string{"198.51.100.1, 192.0.2.1, 10.0.0.2"}, "192.0.2.1"},
		"several lines":     {"fd00::1", []string{"198.51.100.1", "192.0.2.1", "10.0.0.2"}, "192.0.2.1"},
		"only proxies":      {"10.0.0.1", []string{"10.0.0.3,10.0.0.2"}, "10.0.0.3"},
		"mapped":            {"::ffff:10.0.0.1", []string{"::ffff:192.0.2.1, ::ffff:10.0.0.2"}, "192.0.2.1"},
		"ports":             {"10.0.0.1", []string{"[2001:db8::1]:443, 10.0.0.2:80"}, "2001:db8::1"},
		"brackets, zone":    {"10.0.0.1", []string{"[2001:db8::1%a]"}, "2001:db8::1"},
		"empty entries":     {"10.0.0.1", []string{",192.0.2.1, ,", ""}, "192.0.2.1"},
		"garbage":           {"10.0.0.1", []string{"198.51.100.1, unknown, 10.0.0.2"}, "10.0.0.2"},
	} {
		caller := from("ann", c.peer)
		for _, line := range c.lines {
			caller.ForwardedFor = append(caller.ForwardedFor, []byte(line))
		}
		testbed.Equal(t, name, clientAddress(caller, proxies).String(), c.want)
	}
}

func BenchmarkAdmitAMillionBuyers(b *testing.B) {
	gate, caller := New(settings.Default().Guards, nil, secret), from("", "192.0.2.1")
	buyers := make([]string, 1_000_000)
	for i := range buyers {
		buyers[i] = "buyer-" + strconv.Itoa(i)
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		caller.Buyer = buyers[i%len(buyers)]
		gate.Admit(context.Background(), caller)
	}
}
