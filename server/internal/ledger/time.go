package ledger

import (
	"database/sql"
	"time"
)

// instant and span scan the milliseconds in which the ledger keeps times.
type (
	instant time.Time
	span    time.Duration
)

func (s *span) Scan(column any) error {
	var milliseconds sql.NullInt64
	err := milliseconds.Scan(column)
	*s = span(time.Duration(milliseconds.Int64) * time.Millisecond)
	return err
}

func (i *instant) Scan(column any) error {
	var milliseconds sql.NullInt64
	err := milliseconds.Scan(column)
	if *i = (instant{}); milliseconds.Int64 != 0 {
		*i = instant(time.UnixMilli(milliseconds.Int64).UTC())
	}
	return err
}
