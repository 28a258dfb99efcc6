package probe

import (
	"cmp"
	"context"
	"io"
	"slices"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/command"
	"seckillctl/internal/service/secrets"
	"seckillctl/scenarios"
)

// Probes read the stores during one run. A field is nil if the target file has no such probe.
type Probes struct {
	Stock   []Gauge
	Backlog *Gauge
	Orders  *Gauge // counts them

	OrdersQuery *Query // nil unless the orders are read by SQL

	listOrders func(context.Context) (history.Orders, error)
	shell      *command.Shell
	secrets    *secrets.Set
	closers    []io.Closer
	byProbe    map[string]io.Closer // by the key of the probe
}

// Open makes no connection yet. Close the probes at the end.
// The scenario says which items are on sale, and which columns the orders must have.
func (p *Plan) Open(shell *command.Shell, known *secrets.Set, scenario scenarios.Scenario) *Probes {
	run := &Probes{shell: shell, secrets: known, byProbe: map[string]io.Closer{}}
	for _, stock := range p.stock {
		if items := scenario.Sale.Items; items == nil || (*items)[stock.item] > 0 {
			run.Stock = append(run.Stock, run.gauge(stock, stock.open(run)))
		}
	}
	if p.backlog != nil {
		run.Backlog = new(run.gauge(*p.backlog, p.backlog.open(run)))
	}
	if p.orders != nil {
		run.openOrders(*p.orders, scenario)
	}
	return run
}

func (p *Probes) closeLater(connection io.Closer) { p.closers = append(p.closers, connection) }

// connectionOf opens one connection for a probe, however many items the probe reads.
func connectionOf[C io.Closer](p *Probes, key string, open func() C) C {
	if p.byProbe[key] == nil {
		p.byProbe[key] = open()
		p.closeLater(p.byProbe[key])
	}
	return p.byProbe[key].(C)
}

// Close drops the connections.
func (p *Probes) Close() {
	for _, closer := range p.closers {
		_ = closer.Close() // they have only read
	}
}

// Audit reads every store once. The backlog goes first: if it is zero, what is read after it is all there will be.
func (p *Probes) Audit(ctx context.Context) history.Audit {
	read := func(gauge Gauge) history.Reading {
		reading := gauge.Reading()
		if value, err := gauge.Read(ctx); err != nil {
			reading.Error = err.Error()
		} else {
			reading.Value = value
		}
		return reading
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
		return &history.Orders{Error: p.secrets.Printable(err.Error())}
	}
	slices.SortFunc(orders.Rows, func(a, b history.Order) int {
		if a.ID != b.ID {
			return cmp.Compare(a.ID, b.ID)
		}
		return cmp.Or(cmp.Compare(a.Buyer, b.Buyer), cmp.Compare(a.State, b.State), a.Quantity-b.Quantity,
			cmp.Compare(a.Item, b.Item), cmp.Compare(a.Seat, b.Seat), a.Charges-b.Charges)
	})
	return &orders
}
