package settings

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/platform/unit"
)

const (
	maxCount    = 10_000_000
	maxSegments = 64
	maxRules    = 10_000
	maxTime     = 30 * 24 * time.Hour
)

// ParseNetwork reads a network such as 10.0.0.0/8, or one address.
func ParseNetwork(text string) (netip.Prefix, error) {
	if strings.Contains(text, "/") {
		return netip.ParsePrefix(text)
	}
	address, err := netip.ParseAddr(text)
	return netip.PrefixFrom(address, address.BitLen()), err
}

type validator struct {
	*input.Source
	prefix string
}

// Validate records in source what is out of range. prefix leads to the settings in their file.
func (s Settings) Validate(source *input.Source, prefix string) {
	v := validator{source, prefix}
	v.time("orders.sweep_every", s.Orders.SweepEvery, 10*time.Millisecond)
	v.url("orders.payment_url", s.Orders.PaymentURL)
	if s.Orders.Sandbox && s.Orders.PaymentURL != "" {
		v.Problemf(prefix+"orders.sandbox",
			"the sandbox replaces the payment provider; set either sandbox or payment_url, not both")
	}
	if s.Segments < 2 || s.Segments > maxSegments {
		v.Problemf(prefix+"segments", "%d is out of range; use 2 to %d", s.Segments, maxSegments)
	}
	v.guards(s.Guards)
	v.overload(s.Overload)
	if s.Overload.SharedQueue && !s.Items.RecordVisits {
		v.Problemf(prefix+"overload.shared_queue",
			"this has an effect only if visits are recorded; set items.record_visits")
	}
	v.time("items.lasts", s.Items.Lasts, 10*time.Millisecond)
	v.time("items.jitter", s.Items.Jitter, 0)
	v.time("items.misses_last", s.Items.MissesLast, 0)
	v.time("items.local_lasts", s.Items.LocalLasts, 0)
	v.choice("items.refresh", "refresh", s.Items.Refresh, EveryReader, OneLoader, Stale)
	v.count("items.local_entries", s.Items.LocalEntries, 1)
	v.count("items.warm", s.Items.Warm, 0)
	v.count("preload.items", s.Preload.Items, 0)
	v.count("preload.old_orders", s.Preload.OldOrders, 0)
	if s.Preload.WithoutIndex && s.Preload.OldOrders == 0 {
		v.Problemf(prefix+"preload.without_index",
			"this has an effect only if there are old orders; set preload.old_orders")
	}
	v.url("traces.endpoint", s.Traces.Endpoint)
}

func (v validator) guards(g Guards) {
	v.time("guards.link_lasts", g.LinkLasts, time.Second)
	if g.Registration > 0 {
		v.time("guards.registration", g.Registration, time.Second)
	}
	v.networks("guards.trusted_proxies", g.TrustedProxies)
	v.networks("guards.deny_addresses", g.DenyAddresses)
	if len(g.DenyAgents) > maxRules || slices.Contains(g.DenyAgents, "") {
		v.Problemf(v.prefix+"guards.deny_agents", "list up to %d parts of a user agent, none of them empty", maxRules)
	}
	v.limit("guards.per_buyer", g.PerBuyer)
	v.limit("guards.per_address", g.PerAddress)
	v.limit("guards.overall", g.Overall)
	v.count("guards.remember", g.Remember, 1)
	if g.AccountsPerDevice > maxRules {
		v.Problemf(v.prefix+"guards.accounts_per_device", "%d is out of range; use 0 to %d",
			g.AccountsPerDevice, maxRules)
	}
}

func (v validator) limit(key string, l Limit) {
	v.choice(key+".algorithm", "algorithm", l.Algorithm, FixedWindow, SlidingWindow, TokenBucket, LeakyBucket)
	v.count(key+".rate", l.Rate, 0)
	v.count(key+".burst", l.Burst, 0)
	v.time(key+".per", l.Per, 10*time.Millisecond)
}

func (v validator) overload(o Overload) {
	v.count("overload.writer_rate", o.WriterRate, 0)
	v.count("overload.waiting_room.size", o.WaitingRoom.Size, 0)
	v.count("overload.waiting_room.rate", o.WaitingRoom.Rate, 1)
	v.count("overload.redis_pool.size", o.RedisPool.Size, 1)
	v.count("overload.ledger_pool.size", o.LedgerPool.Size, 1)
	v.time("overload.redis_pool.wait", o.RedisPool.Wait, time.Millisecond)
	v.time("overload.ledger_pool.wait", o.LedgerPool.Wait, time.Millisecond)
	v.time("overload.client_timeout", o.ClientTimeout, 100*time.Millisecond)
}

func (v validator) count(key string, value, least int) {
	if value < least || value > maxCount {
		v.Problemf(v.prefix+key, "%d is out of range; use %d to %d", value, least, maxCount)
	}
}

func (v validator) time(key string, value unit.Duration, least time.Duration) {
	if value.Std() < least || value.Std() > maxTime {
		v.Problemf(v.prefix+key, "%s is out of range; use %s to %s", value, least, maxTime)
	}
}

func (v validator) choice(key, what, chosen string, valid ...string) {
	if !slices.Contains(valid, chosen) {
		v.Problemf(v.prefix+key, "%s", input.Unknown(what, chosen, valid))
	}
}

func (v validator) networks(key string, list []string) {
	if len(list) > maxRules {
		v.Problemf(v.prefix+key, "%d entries are more than the limit of %d; join them into networks",
			len(list), maxRules)
		return
	}
	for i, text := range list {
		if _, err := ParseNetwork(text); err != nil {
			v.Problemf(input.Item(v.prefix+key, i), "%q is not an address or a network; write 10.0.0.7 or 10.0.0.0/8",
				text)
		}
	}
}

// url refuses a URL with a password, because the settings are copied into the run folder.
func (v validator) url(key, text string) {
	parsed, err := url.Parse(text)
	if text != "" && (err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" ||
		parsed.User != nil) {
		v.Problemf(v.prefix+key, "write a complete http:// or https:// URL, with no password in it")
	}
}
