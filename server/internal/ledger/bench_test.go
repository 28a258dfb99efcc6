//go:build bench

package ledger

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-sql-driver/mysql"
	"golang.org/x/sync/errgroup"

	"seckillctl/internal/platform/testenv"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

// TestWriter in bench/ runs these in turn.

// BenchmarkBatched is the writer with a queue that is never empty.
func BenchmarkBatched(b *testing.B) {
	for _, size := range []int{256, 4096} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			hotSale(b, 1, func(l *Ledger, next func() sale.Order) error {
				entries := make([]Entry, size)
				for i := range entries {
					entries[i] = Entry{next(), 1}
				}
				_, err := l.StoreOrPark(b.Context(), saleID, entries)
				return err
			})
		})
	}
}

// BenchmarkOneByOne does the least that one order needs, and takes the hot row last so as to hold it briefly.
func BenchmarkOneByOne(b *testing.B) {
	for _, connections := range []int{1, 16, 64} {
		b.Run(fmt.Sprint(connections), func(b *testing.B) {
			hotSale(b, connections, func(l *Ledger, next func() sale.Order) error {
				return l.transact(b.Context(), func(tx session) error {
					order := next()
					return errors.Join(
						tx.do(b.Context(), "insert_one", saleID, order.ID, order.Buyer),
						tx.do(b.Context(), "take_stock", 1, saleID, 1))
				})
			})
		})
	}
}

// BenchmarkBare is the limit for any writer: it adds rows and takes their stock, and checks and escapes nothing.
func BenchmarkBare(b *testing.B) {
	const size, into = 4096, " orders (sale_id, created_at, id, buyer, quantity)"
	rows := func(next func() sale.Order, before, between, after string) string {
		var text strings.Builder
		for range size {
			order := next()
			for _, part := range []string{before, order.ID, between, order.Buyer, after} {
				text.WriteString(part)
			}
		}
		return text.String()
	}
	run := func(name string, statement func(next func() sale.Order) string) {
		b.Run(name, func(b *testing.B) {
			hotSale(b, 1, func(l *Ledger, next func() sale.Order) error {
				return l.transact(b.Context(), func(tx session) error {
					_, err := tx.tx.ExecContext(b.Context(), statement(next))
					return errors.Join(err, tx.do(b.Context(), "take_stock", size, saleID, size))
				})
			})
		})
	}
	run("insert", func(next func() sale.Order) string {
		return "INSERT INTO" + into + " VALUES " + rows(next, ",(1,1,'", "','", "',1)")[1:]
	})
	run("load", func(next func() sale.Order) string {
		mysql.RegisterReaderHandler("rows", func() io.Reader {
			return strings.NewReader(rows(next, "1\t1\t", "\t", "\t1\n"))
		})
		return "LOAD DATA LOCAL INFILE 'Reader::rows' INTO TABLE" + into
	})
}

// hotSale repeats commit on so many connections at once, and counts what the ledger then holds.
func hotSale(b *testing.B, connections int, commit func(l *Ledger, next func() sale.Order) error) {
	const stock = 1 << 40
	address, _ := testenv.DurableMariaDB(b)
	l := testbed.Got(Open(address, connections))(b)
	defer l.Close()
	l.queries["insert_one"] = "INSERT INTO orders (sale_id, id, buyer, quantity, created_at) VALUES (?, ?, ?, 1, 1)"
	testbed.Must(b, l.Migrate(b.Context()))
	testbed.Got(l.CreateSale(b.Context(), sale.Sale{ID: saleID, Stock: stock}))(b)

	var made atomic.Int64
	next := func() sale.Order { // buyers come in no order
		n := made.Add(1)
		return sale.Order{ID: fmt.Sprintf("order-%014d", n), Buyer: fmt.Sprint(uint32(n * 2654435761)), Quantity: 1}
	}
	var writers errgroup.Group
	writers.SetLimit(connections)
	for b.Loop() {
		writers.Go(func() error { return commit(l, next) })
	}
	b.StartTimer() // for the commits that are still under way
	testbed.Must(b, writers.Wait())
	b.StopTimer()
	stored := int64(len(testbed.Got(l.LiveOrders(b.Context(), saleID))(b)))
	testbed.Equal(b, "stored", stored, made.Load())
	testbed.Equal(b, "stock", testbed.Got(l.SaleState(b.Context(), saleID))(b).Stock, stock-stored)
	b.ReportMetric(float64(stored)/b.Elapsed().Seconds(), "orders/s")
}
