package history

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"
)

// inBlocks makes a file with one request in each block, and gives the offsets at which the blocks end.
func inBlocks(t *testing.T) (file []byte, requests []Request, ends []int) {
	t.Helper()
	file = record(t, func(w *Writer) {
		w.Note(Event{Roster: &Roster{Count: buyers}})
		for n := range 4 {
			requests = append(requests, numbered(n))
			w.Lane(0).Add(&requests[n])
			w.flush()
			w.mu.Lock()
			ends = append(ends, w.file.(*disk).Len())
			w.mu.Unlock()
		}
	})
	return file, requests, ends
}

func TestCutFileIsReadAsFarAsItGoes(t *testing.T) {
	file, want, ends := inBlocks(t)
	dir := t.TempDir()
	for length := range len(file) {
		h, got, err := readAll(save(t, dir, file[:length]))
		whole, _ := slices.BinarySearch(ends, length+1)
		switch {
		case whole == 0 && errors.Is(err, ErrDamaged): // not even the first line is left
		case err != nil:
			t.Fatalf("cut at %d of %d: %v", length, len(file), err)
		case h.Complete || !slices.Equal(got, want[:whole]):
			t.Fatalf("cut at %d of %d: complete %v with %d requests, want %d",
				length, len(file), h.Complete, len(got), whole)
		}
	}
}

func TestFlippedBitNeverMakesAnotherCompleteHistory(t *testing.T) {
	file, want, _ := inBlocks(t)
	dir := t.TempDir()
	for i := range file {
		damaged := slices.Clone(file)
		damaged[i] ^= 1 << (i % 8)
		h, got, err := readAll(save(t, dir, damaged))
		if err != nil && !errors.Is(err, ErrDamaged) {
			t.Errorf("byte %d: %v is not ErrDamaged", i, err)
		}
		if err == nil && h.Complete && (!slices.Equal(got, want) || h.Roster.Count != buyers) {
			t.Errorf("byte %d: the change went unnoticed", i)
		}
	}
}

func TestDamage(t *testing.T) {
	compressed := func(plain ...string) []byte {
		var file bytes.Buffer
		compressor, err := newCompressor(&file)
		for _, part := range plain {
			_, writeErr := compressor.Write([]byte(part))
			err = errors.Join(err, writeErr)
		}
		if err := errors.Join(err, compressor.Close()); err != nil {
			t.Fatal(err)
		}
		return file.Bytes()
	}
	event := func(json string) string { return string(appendRecord(nil, tagEvent, []byte(json))) }
	request := func(r Request) string {
		r.Outcome, r.Final = Won, cmp.Or(r.Final, Won) // so that only the damage that a case names is found
		return string(appendRecord(nil, tagRequest, appendRequest(nil, &r)))
	}
	roster := event(`{"roster":{"count":1}}`)
	for name, file := range map[string][]byte{
		"empty":                    nil,
		"not compressed":           []byte(magic),
		"another first line":       compressed("another program's file\n"),
		"an unknown tag":           compressed(magic, "x\x00"),
		"an endless record":        compressed(magic, "e\xff\xff\xff\xff\x7f"),
		"an event is not JSON":     compressed(magic, event("{")),
		"a request is missing":     compressed(magic, roster, request(Request{}), event(`{"end":{"requests":2}}`)),
		"a name is missing":        compressed(magic, event(`{"roster":{"count":2,"names":["ann"]}}`)),
		"a request is too short":   compressed(magic, roster, "r\x01\x00"),
		"a buyer is not on a list": compressed(magic, roster, request(Request{Buyer: 1})),
		"an unknown outcome":       compressed(magic, roster, request(Request{Final: OutcomeLimit})),
		"an unknown action":        compressed(magic, roster, request(Request{Action: actionCount})),
		"an unknown cause":         compressed(magic, roster, request(Request{Cause: causeCount})),
	} {
		if _, _, err := readAll(save(t, t.TempDir(), file)); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: got %v, want ErrDamaged", name, err)
		}
	}
}

func TestMissingFileIsNotDamage(t *testing.T) {
	if _, err := Open(filepath.Join(t.TempDir(), "none")); !errors.Is(err, fs.ErrNotExist) ||
		errors.Is(err, ErrDamaged) {
		t.Errorf("got %v, want only ErrNotExist", err)
	}
}
