package history

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"testing"
)

func someAudit() Audit {
	return Audit{
		At: 1, Settled: true, Stock: []Reading{{Store: "cache", Value: -1}}, Backlog: &Reading{Store: "backlog"},
		Orders: &Orders{Rows: []Order{
			{ID: "9007199254740993", Buyer: "ann", Quantity: 2, State: Paid},
			{ID: "b", Buyer: "bob", Quantity: 3, State: Cancelled}, {ID: "c", Buyer: "cat", Quantity: 1},
		}},
	}
}

func TestAuditIsReadWholeOrNotAtAll(t *testing.T) {
	var stored bytes.Buffer
	want, dir := someAudit(), t.TempDir()
	if err := WriteAudit(&stored, want); err != nil {
		t.Fatal(err)
	}
	file := stored.Bytes()
	if got, err := ReadAudit(save(t, dir, file)); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v and %v, want %+v", got, err, want)
	}
	for i := range file {
		if _, err := ReadAudit(save(t, dir, file[:i])); !errors.Is(err, ErrDamaged) {
			t.Errorf("cut at %d of %d: got %v, want ErrDamaged", i, len(file), err)
		}
		damaged := slices.Clone(file)
		damaged[i] ^= 1
		if got, err := ReadAudit(save(t, dir, damaged)); !errors.Is(err, ErrDamaged) && !reflect.DeepEqual(got, want) {
			t.Errorf("byte %d: got %+v and %v", i, got, err)
		}
	}
}

func TestLiveLeavesOutCancelledOrders(t *testing.T) {
	if orders, units := someAudit().Orders.Live(); orders != 2 || units != 3 {
		t.Errorf("%d orders of %d units, want 2 of 3", orders, units)
	}
}

func TestAgrees(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*Audit)
		want   bool
	}{
		"only later":        {func(a *Audit) { a.At++ }, true},
		"stock moved":       {func(a *Audit) { a.Stock[0].Value++ }, false},
		"backlog moved":     {func(a *Audit) { a.Backlog.Value++ }, false},
		"an order expired":  {func(a *Audit) { a.Orders.Rows[0].State = Cancelled }, false},
		"the orders failed": {func(a *Audit) { a.Orders.Error = "refused" }, false},
	} {
		later := someAudit()
		if test.change(&later); later.Agrees(someAudit()) != test.want {
			t.Errorf("%s: want %v", name, test.want)
		}
	}
}
