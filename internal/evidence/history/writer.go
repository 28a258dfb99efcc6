package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
)

const (
	flushEvery = 250 * time.Millisecond // what a crash can lose
	laneLimit  = 1 << 20                // past this a sender waits for the disk, which bounds memory
)

// Writer streams a history to disk. Its methods may be called concurrently, until Close.
type Writer struct {
	lanes   []Lane
	onError func(error)
	stop    chan struct{}
	flusher sync.WaitGroup

	mu         sync.Mutex
	file       io.WriteCloser
	compressor *zstd.Encoder
	spare      []byte
	err        error
	kept       *History // nil unless Keep was called
}

// Lane buffers requests for a share of the senders, so that they rarely wait for each other.
type Lane struct {
	writer *Writer

	mu       sync.Mutex
	buffer   []byte
	scratch  []byte
	requests int64
	keeps    bool
	kept     []Request
	_        [64]byte // keeps lanes off each other's cache line
}

// NewWriter starts a history in file, which it will close. onError is told of the first write that fails.
func NewWriter(file io.WriteCloser, onError func(error)) (*Writer, error) {
	compressor, err := newCompressor(file)
	if err != nil {
		return nil, err
	}
	w := &Writer{
		lanes: make([]Lane, runtime.GOMAXPROCS(0)), onError: onError, stop: make(chan struct{}), file: file,
		compressor: compressor,
	}
	for i := range w.lanes {
		w.lanes[i].writer = w
	}
	w.write([]byte(magic))
	w.flush() // from now on, a crash leaves a file that reads as cut short
	w.flusher.Go(func() {
		ticker := time.NewTicker(flushEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				w.flush()
			case <-w.stop:
				return
			}
		}
	})
	return w, nil
}

// Lane returns the lane for the n-th sender.
func (w *Writer) Lane(n int) *Lane { return &w.lanes[n%len(w.lanes)] }

// Add records a request. It keeps no reference to it and allocates nothing.
func (l *Lane) Add(request *Request) {
	l.mu.Lock()
	l.scratch = appendRequest(l.scratch[:0], request)
	l.buffer = appendRecord(l.buffer, tagRequest, l.scratch)
	l.requests++
	if l.keeps {
		kept := *request
		kept.Order = strings.Clone(kept.Order)
		l.kept = append(l.kept, kept)
	}
	full := len(l.buffer) > laneLimit
	l.mu.Unlock()
	if full {
		l.writer.flush()
	}
}

// Note records an event.
func (w *Writer) Note(event Event) {
	payload, err := json.Marshal(event)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.fail(err)
	if w.kept != nil {
		w.kept.apply(event)
	}
	w.write(appendRecord(nil, tagEvent, payload))
}

// Keep holds a copy of the history in memory, for a run of a few requests that is judged while it goes on.
// Call it before anything is recorded.
func (w *Writer) Keep() {
	w.kept = &History{Complete: true}
	for i := range w.lanes {
		w.lanes[i].keeps = true
	}
}

// SoFar returns what has been recorded since Keep.
func (w *Writer) SoFar() *History {
	w.mu.Lock()
	defer w.mu.Unlock()
	var requests []Request
	for i := range w.lanes {
		lane := &w.lanes[i]
		lane.mu.Lock()
		requests = append(requests, lane.kept...)
		lane.mu.Unlock()
	}
	h := *w.kept
	h.Requests = InMemory(requests)
	return &h
}

// Close ends the history and returns the first error that writing it met.
func (w *Writer) Close() error {
	close(w.stop)
	w.flusher.Wait()
	w.flush()
	var end End
	for i := range w.lanes {
		end.Requests += w.lanes[i].requests
	}
	w.Note(Event{End: &end})
	w.fail(errors.Join(w.compressor.Close(), w.file.Close()))
	return w.err
}

func (w *Writer) flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for i := range w.lanes {
		lane := &w.lanes[i]
		lane.mu.Lock()
		lane.buffer, w.spare = w.spare[:0], lane.buffer
		lane.mu.Unlock()
		w.write(w.spare)
	}
	if w.err == nil {
		w.fail(w.compressor.Flush())
	}
}

func (w *Writer) write(records []byte) {
	if w.err == nil {
		_, err := w.compressor.Write(records)
		w.fail(err)
	}
}

func (w *Writer) fail(err error) {
	if err != nil && w.err == nil {
		w.err = fmt.Errorf("cannot write the history: %w; free some space or choose another --out", err)
		w.onError(w.err)
	}
}
