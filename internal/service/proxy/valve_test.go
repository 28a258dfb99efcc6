package proxy

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	toxistream "github.com/Shopify/toxiproxy/v2/stream"
	"github.com/Shopify/toxiproxy/v2/toxics"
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
					if got := string(through(&valve, sent)); got != passed {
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
	dropped := through(&valve, "ack")
	valve.Set(nil)
	if passed := through(&valve, "ack"); dropped != nil || string(passed) != "ACK" {
		t.Errorf("%q passed, and then %q", dropped, passed)
	}
}

func through(valve *Valve, text string) []byte {
	passed, _ := valves{valve}.pass(Chunk{Data: []byte(text)})
	return passed
}

func TestAValveStillWorksAsAToxic(t *testing.T) {
	var valve Valve
	valve.Set(func(chunk Chunk) []byte {
		if string(chunk.Data) == "lost" {
			return nil
		}
		return fmt.Appendf(nil, "%s %v", chunk.Data, chunk.First)
	})
	input := make(chan *toxistream.StreamChunk, valve.GetBufferSize())
	output := make(chan *toxistream.StreamChunk, valve.GetBufferSize())
	for _, text := range []string{"one", "two", "lost", "after"} {
		input <- &toxistream.StreamChunk{Data: []byte(text)}
	}
	close(input)
	valve.Pipe(toxics.NewToxicStub(input, output))
	var passed []string
	for chunk := range output {
		passed = append(passed, string(chunk.Data))
	}
	if !slices.Equal(passed, []string{"one true", "two false"}) {
		t.Errorf("%q passed", passed)
	}
}
