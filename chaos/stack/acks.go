package stack

import (
	"bytes"
	"regexp"

	"seckillctl/internal/service/part"
)

// AckLoser takes the acknowledgements out of what is sent to a broker, and reports whether there were any.
type AckLoser func(Chunk) (data []byte, lost bool)

// redirectNATSAcks sends each acknowledgement to a subject with no subscriber, and leaves the other traffic alone.
func redirectNATSAcks(chunk Chunk) ([]byte, bool) {
	ack, unused := []byte("PUB $JS.ACK."), []byte("PUB lost.ack")
	return bytes.ReplaceAll(chunk.Data, ack, unused), bytes.Contains(chunk.Data, ack)
}

// dropChunksWith drops a connection's traffic from its first acknowledgement on, because TCP cannot lose only a part.
func dropChunksWith(ack *regexp.Regexp) AckLoser {
	return func(chunk Chunk) ([]byte, bool) {
		if ack.Match(chunk.Data) {
			return nil, true
		}
		return chunk.Data, false
	}
}

// AckLoser returns the one for the part's protocol, or nil.
func (p *Part) AckLoser() AckLoser {
	switch p.Is {
	case part.NATS:
		return redirectNATSAcks
	case part.RabbitMQ: // the size, class and method of a basic.ack frame; no JSON body can hold those bytes
		return dropChunksWith(regexp.MustCompile("\x00\x00\x00\x0d\x00\x3c\x00\x50"))
	case part.Redis, part.Streams:
		return dropChunksWith(regexp.MustCompile("(?i)\r\nxack\r\n"))
	case part.Kafka:
		return dropOffsetCommit
	}
	return nil
}
