package history

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"time"

	"github.com/klauspost/compress/zstd"
)

// A history file is one zstd stream: the magic line, then records of a tag byte, a uvarint length and a payload.
// Events are JSON. Requests, of which there are millions, are varints with times in microseconds.
const (
	magicWords = "seckillctl history "
	magic      = magicWords + "1\n"
	tagRequest = 'r'
	tagEvent   = 'e'

	maxRecord = 1 << 30 // the roster of ten million named buyers fits
	window    = 1 << 20
)

// ErrDamaged marks a stored file that cannot be read as what it should be.
var ErrDamaged = errors.New("damaged")

var errNewerFormat = errors.New("has a newer format than this seckillctl reads; upgrade it")

func newCompressor(w io.Writer) (*zstd.Encoder, error) {
	return zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(window))
}

func decompress(path string, read func(*zstd.Decoder) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	plain, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(16*window))
	if err != nil {
		return err
	}
	defer plain.Close()
	return read(plain)
}

func appendRecord(b []byte, tag byte, payload []byte) []byte {
	return append(binary.AppendUvarint(append(b, tag), uint64(len(payload))), payload...)
}

// The marks of a request.
const (
	markLate = 1 << iota
	markBot
	markAtDeadline
	markEndedAtLink
	markJourney // View, Viewing and Preparing follow the other numbers
	markChoice  // Choice follows all the other numbers
	markPaired
	markRepeat
)

func markIf(set bool, mark byte) byte {
	if set {
		return mark
	}
	return 0
}

// The file stores Won as 0. NoOutcome wraps around to 255, which no reader accepts.
func encodeOutcome(o Outcome) byte { return byte(o - Won) }
func decodeOutcome(b byte) Outcome { return Outcome(b) + Won }

func appendRequest(b []byte, r *Request) []byte {
	journey := r.View != 0 || r.Viewing != 0 || r.Preparing != 0
	marks := markIf(r.Late, markLate) | markIf(r.Bot, markBot) | markIf(r.AtDeadline, markAtDeadline) |
		markIf(r.EndedAtLink, markEndedAtLink) | markIf(journey, markJourney) | markIf(r.Choice != 0, markChoice) |
		markIf(r.Paired, markPaired) | markIf(r.Repeat, markRepeat)
	b = append(b, byte(r.Action), marks, encodeOutcome(r.Outcome), encodeOutcome(r.Final), byte(r.Cause))
	scheduled, sent, answered := r.Scheduled.Microseconds(), r.Sent.Microseconds(), r.Answered.Microseconds()
	for _, number := range [...]int64{
		int64(r.Stage), int64(r.Quantity), int64(r.Status), r.Resolved.Microseconds() - answered, int64(len(r.Order)),
		r.Seq, int64(r.Buyer), scheduled, sent - scheduled, answered - sent,
	} {
		b = binary.AppendVarint(b, number)
	}
	if journey {
		for _, number := range [...]int64{int64(r.View), r.Viewing.Microseconds(), r.Preparing.Microseconds()} {
			b = binary.AppendVarint(b, number)
		}
	}
	if r.Choice != 0 {
		b = binary.AppendUvarint(b, uint64(r.Choice))
	}
	return append(append(b, r.Order...), r.Reply...)
}

func parseRequest(b []byte, r *Request) bool {
	const flags = 5
	if len(b) < flags {
		return false
	}
	marks := b[1]
	r.Action, r.Outcome, r.Final, r.Cause = Action(b[0]), decodeOutcome(b[2]), decodeOutcome(b[3]), Cause(b[4])
	r.Late, r.Bot = marks&markLate != 0, marks&markBot != 0
	r.AtDeadline, r.EndedAtLink = marks&markAtDeadline != 0, marks&markEndedAtLink != 0
	r.Paired, r.Repeat = marks&markPaired != 0, marks&markRepeat != 0
	b = b[flags:]
	var numbers [13]int64
	count := 10
	if marks&markJourney != 0 {
		count = len(numbers)
	}
	for i := range count {
		number, size := binary.Varint(b)
		if size <= 0 || number < 0 || number > 1<<50 {
			return false
		}
		numbers[i], b = number, b[size:]
	}
	if r.Choice = 0; marks&markChoice != 0 {
		choice, size := binary.Uvarint(b)
		if size <= 0 || choice > math.MaxUint16 {
			return false
		}
		r.Choice, b = int(choice), b[size:]
	}
	orderLength := numbers[4]
	if orderLength > int64(len(b)) || !r.isValid() {
		return false
	}
	r.Stage, r.Quantity, r.Status = int(numbers[0]), int(numbers[1]), int(numbers[2])
	r.Seq, r.Buyer = numbers[5], int(numbers[6])
	r.Scheduled = time.Duration(numbers[7]) * time.Microsecond
	r.Sent = r.Scheduled + time.Duration(numbers[8])*time.Microsecond
	r.Answered = r.Sent + time.Duration(numbers[9])*time.Microsecond
	r.Resolved = r.Answered + time.Duration(numbers[3])*time.Microsecond
	r.View = int(numbers[10])
	r.Viewing, r.Preparing = time.Duration(numbers[11])*time.Microsecond, time.Duration(numbers[12])*time.Microsecond
	r.Order, r.Reply = string(b[:orderLength]), string(b[orderLength:])
	return true
}
