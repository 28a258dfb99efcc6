package probe

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"seckillctl/internal/service/internal/jsonpath"
	"seckillctl/internal/service/internal/parse"
	"seckillctl/scenarios"
)

const (
	sampleEvery     = 200 * time.Millisecond
	maxProbeOutput  = 1 << 30
	maxNumberOutput = 1 << 20 // where the whole output must be one number
)

// AuditSpec is the probes as the target file has them.
type AuditSpec struct {
	Orders  *spec                `yaml:"orders"`
	Stock   map[string]stockSpec `yaml:"stock"`
	Backlog *spec                `yaml:"backlog"`
}

// spec is one probe: the keys of every kind, and the keys that kinds share.
type spec struct {
	kinds
	Headers map[string]string  `yaml:"headers"`
	JSON    string             `yaml:"json"`
	Every   scenarios.Duration `yaml:"every"`
}

type stockSpec struct {
	spec
	Floor bool `yaml:"floor"`
}

// Plan is an AuditSpec that has been checked. It is never changed, so runs may share it.
type Plan struct {
	Keys          []string // of its probes in the target file
	OrdersWarning *Warning // nil unless the orders query may merge or drop rows

	stock   []gaugePlan
	backlog *gaugePlan
	orders  *ordersPlan
}

type gaugePlan struct {
	store string
	item  string // empty in a sale of one item
	every time.Duration
	floor bool
	open  opener
}

// compiler checks one probe.
type compiler struct {
	*parse.Context
	plan     *Plan
	key      string
	spec     spec
	maxBytes int64  // of the text that the probe may read
	item     string // the value of {{item}}, in a stock probe of a sale with items
}

// Compile checks the value of the key audit. A stock probe is compiled once for each of the items, if there are any.
func Compile(file *parse.Context, audit AuditSpec, items ...string) *Plan {
	p := &Plan{}
	start := func(key string, spec spec) compiler {
		p.Keys = append(p.Keys, key)
		return compiler{Context: file, plan: p, key: key, spec: spec, maxBytes: maxProbeOutput}
	}
	for _, store := range slices.Sorted(maps.Keys(audit.Stock)) {
		stock := audit.Stock[store]
		p.stock = append(p.stock, start("audit.stock."+store, stock.spec).compileStock(store, stock.Floor, items)...)
	}
	if audit.Backlog != nil {
		p.backlog = new(start("audit.backlog", *audit.Backlog).compileGauge("backlog", false))
	}
	if audit.Orders != nil {
		p.orders = start("audit.orders", *audit.Orders).compileOrders()
		p.Keys = slices.Insert(p.Keys[:len(p.Keys)-1], 0, "audit.orders")
	}
	return p
}

func (c compiler) compileGauge(store string, floor bool) gaugePlan {
	if c.spec.JSON == "" {
		c.maxBytes = maxNumberOutput
	}
	var open opener
	if kind := c.chooseKind(); kind != nil {
		open = c.compileText(kind)
	}
	return gaugePlan{store, c.item, c.compileEvery(), floor, open}
}

// chooseKind returns nil, and records a mistake, unless the probe has the keys of exactly one kind.
func (c compiler) chooseKind() kind {
	var chosen []kind
	var forms []string
	for _, kind := range c.spec.all() {
		description := kind.describe()
		if forms = append(forms, description.forms...); description.chosen {
			chosen = append(chosen, kind)
		}
	}
	if len(chosen) != 1 {
		c.Problemf(c.key, "a probe is exactly one of %s", listed(forms, "and"))
		return nil
	}
	return chosen[0]
}

// listed writes two or more items as in a sentence: "a, b and c".
func listed(items []string, conjunction string) string {
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// compileText compiles a kind, and narrows its output to the path under json, if there is one.
func (c compiler) compileText(kind kind) opener {
	if c.spec.JSON == "" {
		return kind.compile(c)
	}
	path := jsonpath.Compile(c.Source, c.key+".json", c.withItem(c.spec.JSON))
	if kind.describe().onlyNumber {
		c.Problemf(c.key+".json", "this probe gives a number, with no field to pick; remove json")
		return nil
	}
	open := kind.compile(c)
	return func(run *Probes) reader { return pickField(open(run), path) }
}

func pickField(read reader, path jsonpath.Path) reader {
	return func(ctx context.Context) (string, error) {
		output, err := read(ctx)
		if err != nil {
			return "", err
		}
		value := path.In(output)
		if !gjson.Valid(output) || !value.Exists() {
			return "", fmt.Errorf("the output is not JSON with a field %s", path.Written)
		}
		return value.Raw, nil
	}
}

func (c compiler) compileEvery() time.Duration {
	key, every := c.key+".every", c.spec.Every.Std()
	if !c.Has(key) {
		return sampleEvery
	}
	if every < sampleEvery {
		c.Problemf(key, "a probe is read at most every %s; give a longer time, as in 5s", sampleEvery)
	}
	return every
}
