package history

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// Open reads the events of a history file. Its requests stay on disk, and are streamed on each visit.
// A file that was cut short is read as far as it goes, and is not Complete.
func Open(path string) (*History, error) {
	h := &History{}
	var requests int64
	cut, err := scan(path, allRecords, func(tag byte, payload []byte) error {
		if tag == tagRequest {
			requests++
			return nil
		}
		var event Event
		if err := json.Unmarshal(payload, &event); err != nil {
			return err
		}
		h.apply(event)
		if event.End != nil && event.End.Requests != requests {
			return fmt.Errorf("it holds %d of its %d requests", requests, event.End.Requests)
		}
		h.Complete = event.End != nil
		return nil
	})
	if err != nil {
		return nil, err
	}
	h.Complete = h.Complete && !cut // the checksum comes after the End event
	if h.Roster.Count < 0 || h.Roster.Count > maxRecord/64 ||
		(h.Roster.Names != nil && len(h.Roster.Names) != h.Roster.Count) {
		return nil, fmt.Errorf("%s is %w: its list of buyers is incomplete", path, ErrDamaged)
	}
	if !h.hasValidShards() {
		return nil, fmt.Errorf("%s is %w: its records about the shards contradict each other", path, ErrDamaged)
	}
	slices.SortStableFunc(h.Faults, func(a, b Fault) int { return cmp.Compare(a.Start, b.Start) })
	h.Requests = func(visit func(*Request)) error {
		var request Request
		_, err := scan(path, requestsOnly, func(_ byte, payload []byte) error {
			if !parseRequest(payload, &request) || request.Buyer >= h.Roster.Count || !h.lists(&request) {
				return errors.New("a request cannot be decoded")
			}
			visit(&request)
			return nil
		})
		return err
	}
	return h, nil
}

// selection says which records a scan visits. Skipping the events saves a copy of the roster, which can be large.
type selection bool

const (
	allRecords   selection = false
	requestsOnly selection = true
)

func scan(path string, wanted selection, visit func(tag byte, payload []byte) error) (cut bool, err error) {
	err = decompress(path, func(plain *zstd.Decoder) error {
		err := scanRecords(bufio.NewReaderSize(plain, 64<<10), wanted, visit)
		if cut = errors.Is(err, io.ErrUnexpectedEOF); cut || errors.Is(err, io.EOF) {
			return nil
		}
		if errors.Is(err, errNewerFormat) {
			return fmt.Errorf("%s %w", path, err)
		}
		return fmt.Errorf("%s is %w: %w", path, ErrDamaged, err)
	})
	return cut, err
}

// scanRecords ends with an error, which is io.EOF at the end of the file.
func scanRecords(r *bufio.Reader, wanted selection, visit func(tag byte, payload []byte) error) error {
	if head, err := r.Peek(len(magic)); string(head) != magic {
		if err == nil && bytes.HasPrefix(head, []byte(magicWords)) {
			if _, err := io.Copy(io.Discard, r); err == nil { // the checksum tells a later version from a flipped bit
				return errNewerFormat
			}
		}
		//nolint:errorlint // an empty file is damaged, not cut short
		return fmt.Errorf("it does not start like a history file (%v)", cmp.Or(err, errors.New("wrong first line")))
	}
	_, _ = r.Discard(len(magic))
	var large bytes.Buffer
	for {
		tag, err := r.ReadByte()
		if err != nil {
			return err
		}
		length, err := binary.ReadUvarint(r)
		if err != nil {
			return err
		}
		if length > maxRecord || (tag != tagRequest && tag != tagEvent) {
			return errors.New("a record has a bad header")
		}
		if wanted == requestsOnly && tag != tagRequest {
			if _, err := r.Discard(int(length)); err != nil {
				return err
			}
			continue
		}
		var payload []byte
		if int(length) <= r.Size() {
			payload, err = r.Peek(int(length))
			_, _ = r.Discard(len(payload))
		} else {
			large.Reset()
			_, err = io.CopyN(&large, r, int64(length))
			payload = large.Bytes()
		}
		if err != nil {
			return err
		}
		if err := visit(tag, payload); err != nil {
			return err
		}
	}
}
