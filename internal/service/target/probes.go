package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"seckillctl/internal/evidence/history"
)

const (
	sampleEvery = 200 * time.Millisecond

	maxProbeOutput  = 1 << 30
	maxNumberOutput = 1 << 20 // where the whole output must be one number
)

// Probes read the target's stores, and never write to them. A field is nil if the target file has no such probe.
type Probes struct {
	Stock   []Gauge
	Backlog *Gauge
	Orders  *Gauge // counts them

	// What lies behind the probes.
	OrdersQuery *Query // nil unless the orders are read by SQL
	Redis       []RedisProbe

	listOrders func(context.Context) (history.Orders, error)
	secrets    *Secrets
	closers    []io.Closer
}

// Keys names the probes as the target file does.
func (p *Probes) Keys() (keys []string) {
	if p.Orders != nil {
		keys = append(keys, "audit.orders")
	}
	for _, gauge := range p.Stock {
		keys = append(keys, "audit.stock."+gauge.Store)
	}
	if p.Backlog != nil {
		keys = append(keys, "audit.backlog")
	}
	return keys
}

// Gauge reads one number from a store. Its errors hold no secret.
type Gauge struct {
	Store string
	Every time.Duration // the least time between two samples during the load
	Read  func(context.Context) (int64, error)
}

// probeError wraps nothing, so that a masked message is all there is to it.
type probeError struct {
	message      string
	foundNothing bool
}

func (e probeError) Error() string { return e.message }

// FoundNothing reports whether a probe failed only because its store has no such key or row.
func FoundNothing(err error) bool {
	failure, _ := errors.AsType[probeError](err)
	return failure.foundNothing
}

// textProbe fetches a number that is still to be parsed.
type textProbe func(context.Context) (string, error)

func (c *compiler) compileProbes(spec auditSpec) *Probes {
	c.Probes = &Probes{secrets: c.Secrets}
	for _, store := range slices.Sorted(maps.Keys(spec.Stock)) {
		c.Probes.Stock = append(c.Probes.Stock, *c.compileGauge("audit.stock."+store, store, spec.Stock[store]))
	}
	if spec.Backlog != nil {
		c.Probes.Backlog = c.compileGauge("audit.backlog", "backlog", stockSpec{probeSpec: *spec.Backlog})
	}
	if spec.Orders != nil {
		c.compileOrders("audit.orders", *spec.Orders)
	}
	return c.Probes
}

func (c *compiler) compileGauge(key, store string, spec stockSpec) *Gauge {
	maxBytes := int64(maxNumberOutput)
	if spec.JSON != "" {
		maxBytes = maxProbeOutput
	}
	return c.gauge(store, c.compileProbe(key, spec.probeSpec, maxBytes), c.compileEvery(key, spec.probeSpec), spec.Floor)
}

func (c *compiler) compileEvery(key string, spec probeSpec) time.Duration {
	if !c.source.Has(key + ".every") {
		return sampleEvery
	}
	if spec.Every.Std() < sampleEvery {
		c.source.Problemf(key+".every", "a probe is read at most every %s; give a longer time, as in 5s", sampleEvery)
	}
	return spec.Every.Std()
}

func (c *compiler) compileProbe(key string, spec probeSpec, maxBytes int64) textProbe {
	path := c.compileJSONPath(key+".json", spec.JSON)
	switch {
	case countTrue(spec.readsSQL(), spec.readsRedis(), spec.readsRabbitMQ(), spec.HTTP != "", spec.Run != "") != 1:
		c.source.Problemf(key, "a probe is exactly one of {db, sql}, {redis, command}, {redis, sum}, "+
			"{redis, stream, group}, {rabbitmq, queue}, {http, json} and {run}")
		return nil
	case spec.JSON != "" && (spec.Sum != nil || spec.readsStream() || spec.readsRabbitMQ()):
		c.source.Problemf(key+".json", "this probe gives a number, with no field to pick; remove json")
		return nil
	case spec.readsSQL():
		return pickField(c.compileQuery(key, spec).value, path)
	case spec.readsStream():
		return c.compileStreamProbe(key, spec)
	case spec.readsRedis():
		return pickField(c.compileRedisProbe(key, spec), path)
	case spec.readsRabbitMQ():
		return c.compileRabbitMQProbe(key, spec)
	case spec.HTTP != "":
		return pickField(c.compileGet(key, spec, maxBytes), path)
	}
	command := c.compileCommand(key, spec.Run)
	return pickField(func(ctx context.Context) (string, error) { return command.output(ctx, maxBytes) }, path)
}

func (c *compiler) gauge(store string, probe textProbe, every time.Duration, floor bool) *Gauge {
	return &Gauge{Store: store, Every: every, Read: func(ctx context.Context) (int64, error) {
		text, err := probe(ctx)
		if err != nil {
			return 0, probeError{c.Secrets.printable(err.Error()), FoundNothing(err)}
		}
		number, err := parseWhole(text)
		if err != nil {
			return 0, fmt.Errorf("the probe gave %q, which is not a whole number", c.Secrets.Excerpt([]byte(text), nil))
		}
		if floor {
			number = max(number, 0)
		}
		return number, nil
	}}
}

// parseWhole also takes the forms that stores give a whole number: JSON-quoted, or a decimal such as 100.00.
func parseWhole(text string) (int64, error) {
	whole, fraction, _ := strings.Cut(strings.Trim(text, " \t\r\n\""), ".")
	if strings.Trim(fraction, "0") != "" {
		return 0, strconv.ErrSyntax
	}
	return strconv.ParseInt(whole, 10, 64)
}

// Audit reads every store once. The backlog goes first: if it is zero, what is read after it is all there will be.
func (p *Probes) Audit(ctx context.Context) history.Audit {
	read := func(gauge Gauge) history.Reading {
		value, err := gauge.Read(ctx)
		if err != nil {
			return history.Reading{Store: gauge.Store, Error: err.Error()}
		}
		return history.Reading{Store: gauge.Store, Value: value}
	}
	var audit history.Audit
	if p.Backlog != nil {
		audit.Backlog = new(read(*p.Backlog))
	}
	for _, gauge := range p.Stock {
		audit.Stock = append(audit.Stock, read(gauge))
	}
	audit.Orders = p.ListOrders(ctx)
	return audit
}

// ListOrders reads every order, sorted. It returns nil if the target file has no probe for them.
func (p *Probes) ListOrders(ctx context.Context) *history.Orders {
	if p.listOrders == nil {
		return nil
	}
	orders, err := p.listOrders(ctx)
	if err != nil {
		return &history.Orders{Error: p.secrets.printable(err.Error())}
	}
	slices.SortFunc(orders.Rows, func(a, b history.Order) int {
		if a.ID != b.ID {
			return cmp.Compare(a.ID, b.ID)
		}
		return cmp.Or(cmp.Compare(a.Buyer, b.Buyer), cmp.Compare(a.State, b.State), a.Quantity-b.Quantity)
	})
	return &orders
}

func (p *Probes) close() {
	for _, closer := range p.closers {
		_ = closer.Close() // they have only read
	}
}
