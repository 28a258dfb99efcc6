// Package probe reads the stock, the orders and the backlog straight from the stores of a service. It never writes.
//
// To add a kind of probe, implement kind in a file of its own, and add a line to kinds.
package probe

import (
	"context"
	"reflect"
)

// kinds is the table of the kinds of probe, with one line for each. A kind is a struct of its own YAML keys, and
// embedding it here is what lets a target file have them. The names of its fields must differ from all the others'.
type kinds struct {
	SQLKind
	RedisKind
	RabbitMQKind
	HTTPKind
	CommandKind
}

// kind is a way to read one number from a store.
type kind interface {
	describe() description

	// compile checks the keys, and must not connect. It may return nil once it has recorded a mistake.
	compile(c compiler) opener
}

// ordersKind is a kind that can also list the orders.
type ordersKind interface {
	kind
	ordersForm() string // as in description.forms
	compileOrders(c compiler) ordersOpener
}

// description is what a kind says of itself, and of the keys that it was given.
type description struct {
	forms      []string // the ways to write it, for messages, such as "{db, sql}"
	chosen     bool     // the probe has at least one of its keys
	onlyNumber bool     // it never gives JSON, so the key json has no use
}

// opener makes a probe ready for one run. It must not connect, and gives whatever needs closing to closeLater.
type opener func(run *Probes) reader

// reader fetches a text: a number that is still to be parsed, or the output from which it is picked.
type reader func(context.Context) (string, error)

// all lists the lines of the table.
func (k kinds) all() (list []kind) {
	for _, line := range reflect.ValueOf(k).Fields() {
		list = append(list, line.Interface().(kind))
	}
	return list
}
