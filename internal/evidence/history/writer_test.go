package history

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func TestConcurrentLanesLoseNothing(t *testing.T) {
	const senders, each = 8, 2000
	file := record(t, func(w *Writer) {
		w.Note(Event{Roster: &Roster{Count: buyers}})
		w.Note(Event{Views: views})
		var sending sync.WaitGroup
		for sender := range senders {
			sending.Go(func() {
				for i := range each {
					w.Lane(sender).Add(new(numbered(sender*each + i)))
					if i == each/2 {
						w.Note(Event{Sample: &Sample{}})
						w.flush()
					}
				}
			})
		}
		sending.Wait()
	})

	h, requests, err := readAll(save(t, t.TempDir(), file))
	if err != nil {
		t.Fatal(err)
	}
	if !h.Complete || len(requests) != senders*each || len(h.Samples) != senders {
		t.Fatalf("complete %v with %d requests and %d samples", h.Complete, len(requests), len(h.Samples))
	}
	slices.SortFunc(requests, func(a, b Request) int { return cmp.Compare(a.Seq, b.Seq) })
	for n, got := range requests {
		if got != numbered(n) {
			t.Fatalf("got %+v, want %+v", got, numbered(n))
		}
	}
}

func TestAddAllocatesNothing(t *testing.T) {
	record(t, func(w *Writer) {
		lane, request := w.Lane(0), numbered(13)
		// The average rounds down, which leaves out the rare growth of the buffer.
		if allocations := testing.AllocsPerRun(10_000, func() { lane.Add(&request) }); allocations != 0 {
			t.Errorf("%v allocations per request", allocations)
		}
	})
}

func TestLaneMemoryIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // time stands still, so no tick empties the lane
		record(t, func(w *Writer) {
			lane, request := w.Lane(0), Request{Reply: string(make([]byte, 4096))}
			for range 2 * laneLimit / len(request.Reply) {
				if lane.Add(&request); len(lane.buffer) > laneLimit {
					t.Errorf("the lane holds %d bytes", len(lane.buffer))
					return
				}
			}
		})
	})
}

func TestCrashKeepsWhatCameBeforeTheLastTick(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var crashed []byte
		record(t, func(w *Writer) {
			w.Note(Event{Roster: &Roster{Count: buyers}})
			w.Lane(0).Add(new(numbered(1)))
			time.Sleep(flushEvery)
			synctest.Wait()
			crashed = slices.Clone(w.file.(*disk).Bytes())
		})
		h, requests, err := readAll(save(t, t.TempDir(), crashed))
		if err != nil || h.Complete || len(requests) != 1 {
			t.Errorf("got %+v with %d requests and error %v, want one request of an incomplete history",
				h, len(requests), err)
		}
	})
}

func TestFailingDiskIsReported(t *testing.T) {
	for name, test := range map[string]struct {
		file        *disk
		beforeClose int
	}{
		"full from the start": {&disk{full: syscall.ENOSPC}, 1},
		"full midway":         {&disk{full: syscall.ENOSPC, room: 1000}, 1},
		"full on closing":     {&disk{closeErr: syscall.ENOSPC}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			told := make(chan error, 1000)
			w, err := NewWriter(test.file, func(err error) { told <- err })
			if err != nil {
				t.Fatal(err)
			}
			for n := range 200 {
				w.Lane(n).Add(new(numbered(n)))
				w.flush()
			}
			if len(told) != test.beforeClose {
				t.Errorf("onError was called %d times during the run, want %d", len(told), test.beforeClose)
			}
			if err := w.Close(); !errors.Is(err, syscall.ENOSPC) || !test.file.closed {
				t.Errorf("Close gave %v, and closed the file: %v", err, test.file.closed)
			}
			if len(told) != 1 || !errors.Is(<-told, syscall.ENOSPC) {
				t.Error("onError should be told of the cause, once")
			}
		})
	}
}
