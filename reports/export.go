package reports

import (
	"cmp"
	"encoding/json"
	"io"

	"seckillctl/internal/evidence/history"
)

// line is one line of the history as JSON Lines. Type names the one other field that is set.
type line struct {
	Type    string         `json:"type"`
	Run     *runInfo       `json:"run,omitempty"`
	Fault   *fault         `json:"fault,omitempty"`
	Sample  *sample        `json:"sample,omitempty"`
	Request *request       `json:"request,omitempty"`
	Order   *history.Order `json:"order,omitempty"`
}

type sample struct {
	At      milliseconds     `json:"at_ms"`
	Stock   map[string]int64 `json:"stock,omitempty"`
	Orders  *int64           `json:"orders,omitempty"`
	Backlog *int64           `json:"backlog,omitempty"`
}

// lineWriter keeps the first error, and writes nothing after it.
type lineWriter struct {
	encoder *json.Encoder
	err     error
}

func newLineWriter(w io.Writer) *lineWriter {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return &lineWriter{encoder: encoder}
}

func (w *lineWriter) write(l line) {
	if w.err == nil {
		w.err = w.encoder.Encode(l)
	}
}

// writeHistory streams the requests from the run's folder, so it takes any number.
func writeHistory(r *Report, w io.Writer) error {
	e, err := r.evidence()
	if err != nil {
		return err
	}
	out := newLineWriter(w)
	out.write(line{Type: "run", Run: &r.Run})
	for i := range r.Faults {
		out.write(line{Type: "fault", Fault: &r.Faults[i]})
	}
	for _, s := range e.Samples {
		out.write(line{Type: "sample", Sample: &sample{ms(s.At), s.Stock, s.Orders, s.Backlog}})
	}
	err = e.Requests(func(request *history.Request) {
		if out.err == nil {
			out.write(line{Type: "request", Request: new(describeRequest(request, e.History))})
		}
	})
	if e.audit.Orders != nil {
		for i := range e.audit.Orders.Rows {
			out.write(line{Type: "order", Order: &e.audit.Orders.Rows[i]})
		}
	}
	return cmp.Or(err, out.err)
}
