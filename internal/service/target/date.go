package target

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"seckillctl/internal/load/transport"
)

// DateReader reads the target's clock from the Date header of its replies to the ready request.
// It keeps to one connection to the first address, so that one server answers.
type DateReader struct {
	target *Target
	conn   *transport.Conn
}

// NewDateReader opens no connection yet. Close it at the end.
func (t *Target) NewDateReader() *DateReader {
	return &DateReader{t, t.Pool[:1].NewConn(0)}
}

// ErrNoDate marks a target that will not tell its time, however often it is asked.
var ErrNoDate = errors.New("the target does not tell its time")

// Read asks once, and gives up at the deadline. A reply of any status will do.
func (d *DateReader) Read(ctx context.Context, deadline time.Time) (time.Time, error) {
	t := d.target
	if t.File.Ready == nil {
		return time.Time{}, fmt.Errorf("%w: its file has no ready request", ErrNoDate)
	}
	err := d.conn.Open(ctx, time.Now(), time.Until(deadline))
	if err == nil {
		err = t.askReady(d.conn, deadline)
	}
	if err != nil {
		return time.Time{}, t.noReply(err)
	}
	date, err := http.ParseTime(string(d.conn.Reply.Header.Peek("Date")))
	if err != nil {
		return time.Time{}, fmt.Errorf("%w: the reply to the ready request has no Date header", ErrNoDate)
	}
	return date, nil
}

// Close drops the connection.
func (d *DateReader) Close() { d.conn.Close() }
