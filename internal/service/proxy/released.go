package proxy

import "github.com/Shopify/toxiproxy/v2/toxics"

// GetBufferSize is the number of chunks that Toxiproxy may queue for Pipe.
func (*Valve) GetBufferSize() int { return 1024 }

// Pipe makes a valve a Toxiproxy toxic, which an earlier release promised. A Listener does not use it.
func (v *Valve) Pipe(stub *toxics.ToxicStub) {
	for first, gap := true, false; ; first = false {
		select {
		case <-stub.Interrupt:
			return
		case chunk := <-stub.Input:
			if chunk == nil {
				stub.Close()
				return
			}
			chunk.Data, _ = valves{v}.pass(Chunk{Data: chunk.Data, Arrived: chunk.Timestamp, First: first})
			if gap = gap || chunk.Data == nil; !gap {
				stub.Output <- chunk
			}
		}
	}
}
