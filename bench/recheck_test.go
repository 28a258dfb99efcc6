//go:build bench

package bench

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/evidence/runfolder"
	"seckillctl/scenarios"
)

const (
	longRequests = 10_000_000
	longBuyers   = 1_000_000
	longStock    = 100_000
	longQPS      = 50_000
)

// TestRecheck rechecks a long run and renders its page. One order is lost, so the checker also collects its case.
func TestRecheck(t *testing.T) {
	dir := t.TempDir()
	writeLongRun(t, runfolder.Folder{Dir: dir})
	page := filepath.Join(t.TempDir(), "page.html")
	var peak int64
	compare("requests rechecked per second", contender{"seckillctl", func() float64 {
		const failed = 1
		command, began := exec.Command("seckillctl", "report", dir, "--recheck", "-o", page), time.Now()
		execute(t, command, failed)
		peak = max(peak, peakBytes(command.ProcessState))
		return longRequests / time.Since(began).Seconds()
	}})
	info, err := os.Stat(page)
	if err != nil {
		t.Fatal(err)
	}
	fmt.Printf("peak memory %d MB, page %d kB\n\n", peak/1e6, info.Size()/1e3)
}

// writeLongRun makes up a run with named buyers, of whom one in twenty meets a timeout.
func writeLongRun(t *testing.T, folder runfolder.Folder) {
	const length, gap = longRequests / longQPS * time.Second, time.Second / longQPS
	scenario := scenarios.Default()
	scenario.Load = []scenarios.Stage{{QPS: longQPS, For: scenarios.Duration(length)}}
	writer, err := folder.Begin(scenario, func(err error) { t.Error(err) })
	if err != nil {
		t.Fatal(err)
	}
	roster := history.Roster{Count: longBuyers}
	for buyer := range longBuyers {
		roster.Names = append(roster.Names, "buyer-"+strconv.Itoa(buyer))
	}
	writer.Note(history.Event{Run: &history.Run{Sale: history.Sale{Stock: longStock, PerUser: 1}}})
	writer.Note(history.Event{Roster: &roster})
	audit := history.Audit{
		At: length, Settled: true, Orders: &history.Orders{}, Stock: []history.Reading{{Store: "ledger"}},
	}
	for n := range longRequests {
		due := time.Duration(n) * gap
		r := history.Request{
			Seq: int64(n), Buyer: n % longBuyers, Quantity: 1, Status: 410, Outcome: history.SoldOut, Scheduled: due,
		}
		r.Sent = due + time.Duration(n*7919%997)*time.Microsecond
		r.Answered = r.Sent + time.Duration(n*104729%9973)*time.Microsecond
		if n < longStock {
			r.Outcome, r.Status, r.Order = history.Won, 200, fmt.Sprintf("01a2aec4-7366-7ba4-b78f-%012x", n*2654435761)
			audit.Orders.Rows = append(audit.Orders.Rows,
				history.Order{ID: r.Order, Buyer: roster.Names[n], Quantity: 1, State: history.Unpaid})
		} else if n%20 == 0 {
			r.Outcome, r.Status, r.Cause = history.Unknown, 0, history.TimedOut
		}
		r.Final, r.Resolved = r.Outcome, r.Answered
		writer.Lane(n).Add(&r)
		if n%(longQPS/5) == 0 {
			stock := map[string]int64{"ledger": int64(max(longStock-n, 0))}
			writer.Note(history.Event{Sample: &history.Sample{At: due, Stock: stock}})
		}
	}
	audit.Orders.Rows = audit.Orders.Rows[1:]
	writer.Note(history.Event{Generator: &history.Generator{Scheduled: longRequests, Ended: length, Connections: 256}})
	if err := errors.Join(writer.Close(), folder.WriteAudit(audit)); err != nil {
		t.Fatal(err)
	}
}
