package history

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"
)

// disk is a file in memory, which fails once it would hold more than its room.
type disk struct {
	bytes.Buffer
	room     int
	full     error
	closeErr error
	closed   bool
}

func (d *disk) Write(b []byte) (int, error) {
	if d.full != nil && d.Len()+len(b) > d.room {
		return 0, d.full
	}
	return d.Buffer.Write(b)
}

func (d *disk) Close() error {
	d.closed = true
	return d.closeErr
}

// record returns the file that a Writer makes of what fill gives it.
func record(t *testing.T, fill func(*Writer)) []byte {
	t.Helper()
	var file disk
	w, err := NewWriter(&file, func(err error) { t.Errorf("onError: %v", err) })
	if err != nil {
		t.Fatal(err)
	}
	fill(w)
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func save(t *testing.T, dir string, content []byte) string {
	t.Helper()
	path := filepath.Join(dir, "file")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func readAll(path string) (*History, []Request, error) {
	h, err := Open(path)
	if err != nil {
		return nil, nil, err
	}
	var requests []Request
	err = h.Requests(func(r *Request) { requests = append(requests, *r) })
	return h, requests, err
}

const buyers = 100

var views = []string{"page", "item"}

// numbered is a request in which every field depends on n.
func numbered(n int) Request {
	at, outcomes := time.Duration(n)*time.Millisecond, Outcomes()
	return Request{
		Seq: int64(n), Action: Action(n % int(actionCount)), Late: n%2 == 1, Stage: n % 3, Buyer: n % buyers,
		Quantity:  n%5 + 1,
		Scheduled: at, Sent: at + time.Microsecond, Answered: at + time.Second, Resolved: at + time.Hour,
		Outcome: outcomes[n%len(outcomes)], Final: outcomes[(n+1)%len(outcomes)], Cause: Cause(n % int(causeCount)),
		Bot: n%3 == 1, AtDeadline: n%5 == 1, EndedAtLink: n%7 == 1, View: n % 2,
		Choice: n % 4 * 6000, Paired: n%3 == 2, Repeat: n%4 == 1,
		Viewing: time.Duration(n%3) * time.Microsecond, Preparing: at % 4e6,
		Status: 200 + n%300, Order: fmt.Sprint("order-", n)[:n%2*7], Reply: "库存不足\xff"[:n%14],
	}
}

func TestRoundTrip(t *testing.T) {
	names := make([]string, 20_000) // a record larger than the reader's buffer
	for i := range names {
		names[i] = fmt.Sprint("buyer-", i)
	}
	early, late := Fault{Kind: "queue-kill", Start: 1, Confirmed: true},
		Fault{Kind: "redis-kill", Start: 2, Promoted: new(time.Second)}
	want := History{
		Run: Run{
			ID: "run", Parts: map[string]string{"redis": "7"}, Sale: Sale{Stock: 5, PerUser: 1, PayWithin: time.Minute},
		},
		Roster:    Roster{Count: len(names), Names: names},
		Clock:     Clock{Start: time.Date(2024, 11, 11, 0, 0, 0, 0, time.UTC), Opens: new(time.Duration(0))},
		Samples:   []Sample{{At: 1, Stock: map[string]int64{"cache": -1}, Orders: new(int64(0))}},
		Faults:    []Fault{early, late},
		Generator: &Generator{Scheduled: 50, PeakCPU: 0.5}, Late: &LateSale{Units: 2, Cap: 20},
		Views: views, Diagnosis: []Metric{{Name: "reads", Value: 2, PeakPerSecond: new(1.5)}},
		Doubts: []string{"the run was interrupted"}, Complete: true,
	}
	var wantRequests []Request
	file := record(t, func(w *Writer) {
		for _, event := range []Event{
			{Run: &want.Run}, {Roster: &want.Roster}, {Clock: &want.Clock}, {Sample: &want.Samples[0]}, {Fault: &late},
			{Fault: &early},
			{Generator: want.Generator}, {Late: want.Late}, {Doubt: want.Doubts[0]}, {Views: views},
			{Diagnosis: want.Diagnosis},
		} {
			w.Note(event)
		}
		for n := range 50 {
			wantRequests = append(wantRequests, numbered(n))
			w.Lane(0).Add(&wantRequests[n])
		}
	})

	got, requests, err := readAll(save(t, t.TempDir(), file))
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(requests, wantRequests) {
		t.Errorf("requests:\n got %+v\nwant %+v", requests, wantRequests)
	}
	if got.Requests = nil; !reflect.DeepEqual(*got, want) {
		got.Roster.Names, want.Roster.Names = nil, nil
		t.Errorf("events, names left out:\n got %+v\nwant %+v", *got, want)
	}
}

// Stored runs must stay readable, so the encoding of a request may not drift.
func TestRequestEncodingIsFixed(t *testing.T) {
	r := Request{
		Seq: 1, Action: Cancel, Late: true, Stage: 2, Buyer: 3, Quantity: 4, Outcome: Queued, Final: Unknown,
		Cause: PrepareFailed, Status: 5,
		Scheduled: 6 * time.Microsecond, Sent: 13 * time.Microsecond, Answered: 21 * time.Microsecond,
		Resolved: 30 * time.Microsecond,
		Order:    "o", Reply: "r",
	}
	want := []byte{3, 1, 1, 7, 9, 4, 8, 10, 18, 2, 2, 6, 12, 14, 16, 'o', 'r'}
	if got := appendRequest(nil, &r); !bytes.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
