package stack

import (
	"bytes"
	"testing"
)

func TestTampersOnOneValveKeepTheirOwnEffects(t *testing.T) {
	const sent = "ack"
	type tamper struct {
		alone string // what passes; "" for a drop
		rank  int    // the higher decides what passes of two
		apply func([]byte) []byte
	}
	tampers := map[string]tamper{
		"delay":  {sent, 0, func(data []byte) []byte { return data }},
		"change": {"ACK", 1, bytes.ToUpper},
		"drop":   {"", 2, func([]byte) []byte { return nil }},
	}
	for firstName, first := range tampers {
		for secondName, second := range tampers {
			for endsFirst := range 2 {
				var valve Valve
				var removals [2]func()
				var seen [2]string
				pair := [2]tamper{first, second}
				for i, tamper := range pair {
					removals[i] = valve.Add(func(chunk Chunk) []byte {
						seen[i] = string(chunk.Data)
						return tamper.apply(chunk.Data)
					})
				}
				want := func(when, passed string) {
					t.Helper()
					if got := string(valve.pass(Chunk{Data: []byte(sent)})); got != passed {
						t.Errorf("%s and %s, %s: %q passed, want %q", firstName, secondName, when, got, passed)
					}
				}
				both := first.alone
				if second.rank > first.rank {
					both = second.alone
				}
				if want("together", both); seen != [2]string{sent, sent} {
					t.Errorf("%s and %s saw %q, so one cannot confirm its effect", firstName, secondName, seen)
				}
				removals[endsFirst]()
				want("after one ended", pair[1-endsFirst].alone)
				removals[1-endsFirst]()
				want("after both ended", sent)
			}
		}
	}
}

func TestSetReplacesOnlyItsOwnTamper(t *testing.T) {
	var valve Valve
	valve.Add(func(chunk Chunk) []byte { return bytes.ToUpper(chunk.Data) })
	valve.Set(func(Chunk) []byte { return nil })
	dropped := valve.pass(Chunk{Data: []byte("ack")})
	valve.Set(nil)
	if passed := valve.pass(Chunk{Data: []byte("ack")}); dropped != nil || string(passed) != "ACK" {
		t.Errorf("%q passed, and then %q", dropped, passed)
	}
}
