package history

import (
	"bytes"
	"errors"
	"fmt"
	"testing"
)

func TestOnlyOutcomesOfRepliesParse(t *testing.T) {
	for outcome := range OutcomeLimit {
		want := outcome
		if outcome == NotSent {
			want = NoOutcome
		}
		if got, ok := ParseOutcome(outcome.String()); got != want || ok != (want != NoOutcome) {
			t.Errorf("ParseOutcome(%q) = %v, %v", outcome, got, ok)
		}
	}
}

func TestEveryOutcomeKeepsItsStoredByte(t *testing.T) {
	stored := map[string]byte{
		"won": 0, "queued": 1, "sold_out": 2, "duplicate": 3, "throttled": 4, "closed": 5, "rejected": 6,
		"unknown": 7, "not_sent": 8,
	}
	if len(Outcomes()) != len(stored) || len(Outcomes()) != int(OutcomeLimit-Won) {
		t.Fatalf("the outcomes are %v", Outcomes())
	}
	for _, outcome := range Outcomes() {
		b := stored[outcome.String()]
		want, record := Request{Outcome: outcome, Final: outcome}, []byte{0, 0, b, b, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}
		if got := appendRequest(nil, &want); !bytes.Equal(got, record) {
			t.Errorf("%s is written as %v, want %v", outcome, got, record)
		}
		if got := (Request{}); !parseRequest(record, &got) || got != want {
			t.Errorf("%s is read as %+v", outcome, got)
		}
	}
}

func TestAStoredHistoryIsWrittenAgainByteForByte(t *testing.T) {
	wins := 0
	const released = "../../../reports/testdata/format-1/history.bin.zst"
	_, err := scan(released, allRecords, func(tag byte, stored []byte) error {
		var r Request
		if tag == tagRequest && (!parseRequest(stored, &r) || !bytes.Equal(appendRequest(nil, &r), stored)) {
			return fmt.Errorf("%v was read as %+v", stored, r)
		}
		if r.Outcome == Won {
			wins++
		}
		return nil
	})
	if err != nil || wins == 0 {
		t.Errorf("read %d wins: %v", wins, err)
	}
}

func TestARequestWithoutAnOutcomeIsRefused(t *testing.T) {
	for _, r := range []Request{{}, {Outcome: Won}, {Final: Won}} {
		file := record(t, func(w *Writer) {
			w.Note(Event{Roster: &Roster{Count: 1}})
			w.Lane(0).Add(&r)
		})
		if _, read, err := readAll(save(t, t.TempDir(), file)); !errors.Is(err, ErrDamaged) || read != nil {
			t.Errorf("%+v was read from a file as %+v: %v", r, read, err)
		}
		if InMemory([]Request{r})(func(*Request) { t.Errorf("%+v was served from memory", r) }) == nil {
			t.Errorf("%+v gave no error in memory", r)
		}
	}
}
