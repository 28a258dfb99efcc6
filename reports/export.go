package reports

import (
	"cmp"
	"encoding/json"
	"io"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge"
)

// line is one line of the history as JSON Lines. Type names the one other field that is set.
type line struct {
	Type    string         `json:"type"`
	Run     *judge.RunInfo `json:"run,omitempty"`
	Fault   *judge.Fault   `json:"fault,omitempty"`
	Exit    *judge.Exit    `json:"exit,omitempty"`
	Sample  *judge.Sample  `json:"sample,omitempty"`
	Request *judge.Request `json:"request,omitempty"`
	Order   *history.Order `json:"order,omitempty"`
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
	e, err := r.judged().Evidence()
	if err != nil {
		return err
	}
	out := newLineWriter(w)
	out.write(line{Type: "run", Run: &r.Run})
	for i := range r.Faults {
		out.write(line{Type: "fault", Fault: &r.Faults[i]})
	}
	for i := range r.Exits {
		out.write(line{Type: "exit", Exit: &r.Exits[i]})
	}
	for _, s := range e.Samples {
		out.write(line{Type: "sample", Sample: new(judge.DescribeSample(s))})
	}
	err = e.Requests(func(request *history.Request) {
		if out.err == nil {
			out.write(line{Type: "request", Request: new(judge.DescribeRequest(request, e.History))})
		}
	})
	if e.Audit.Orders != nil {
		for i := range e.Audit.Orders.Rows {
			out.write(line{Type: "order", Order: &e.Audit.Orders.Rows[i]})
		}
	}
	return cmp.Or(err, out.err)
}
