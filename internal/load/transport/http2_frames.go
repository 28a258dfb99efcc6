package transport

import (
	"bufio"
	"encoding/binary"
	"math"
)

// The framing of RFC 9113. The library's framer allocates for each frame of headers.

const (
	preface       = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
	frameHeader   = 9
	maxFrame      = 1 << 14 // what every peer takes, and what ours may send
	defaultWindow = 1<<16 - 1
)

const (
	frameData = iota
	frameHeaders
	_
	frameReset
	frameSettings
	framePushPromise
	framePing
	frameGoAway
	frameWindowUpdate
	frameContinuation
)

const (
	flagEndStream, flagAck, flagEndHeaders, flagPadded, flagPriority = 0x1, 0x1, 0x4, 0x8, 0x20
	settingHeaderTable, settingPush, settingStreams, settingWindow   = 1, 2, 3, 4
	codeRefused, codeCancel                                          = 7, 8
)

type frame struct {
	kind, flags byte
	stream      uint32
	payload     []byte // valid until the next frame is read
}

type frameReader struct {
	wire *bufio.Reader
	used int // by the last frame
}

func (r *frameReader) next() (frame, error) {
	_, _ = r.wire.Discard(r.used) // it is buffered
	header, err := r.wire.Peek(frameHeader)
	if err != nil {
		return frame{}, err
	}
	length := int(binary.BigEndian.Uint32(header) >> 8)
	if length > maxFrame {
		return frame{}, ErrMalformed
	}
	r.used = frameHeader + length
	whole, err := r.wire.Peek(r.used)
	if err != nil {
		return frame{}, ErrCutShort
	}
	return frame{whole[3], whole[4], binary.BigEndian.Uint32(whole[5:]) & math.MaxInt32, whole[frameHeader:]}, nil
}

// content is the payload without its padding and priority.
func (f frame) content() (content []byte, ok bool) {
	start, end := 0, len(f.payload)
	if f.kind != frameContinuation && f.flags&flagPadded != 0 {
		if start = 1; end > 0 {
			end -= int(f.payload[0])
		}
	}
	if f.kind == frameHeaders && f.flags&flagPriority != 0 {
		start += 5
	}
	if start > end {
		return nil, false
	}
	return f.payload[start:end], true
}

func appendFrame(b []byte, kind, flags byte, stream uint32, payload []byte) []byte {
	b = append(binary.BigEndian.AppendUint32(b, uint32(len(payload))<<8|uint32(kind)), flags)
	return append(binary.BigEndian.AppendUint32(b, stream), payload...)
}

func appendNumberFrame(b []byte, kind byte, stream, number uint32) []byte {
	var payload [4]byte
	binary.BigEndian.PutUint32(payload[:], number)
	return appendFrame(b, kind, 0, stream, payload[:])
}

func appendSettings(b []byte, keysAndValues ...uint32) []byte {
	var payload []byte
	for i := 0; i < len(keysAndValues); i += 2 {
		payload = binary.BigEndian.AppendUint16(payload, uint16(keysAndValues[i]))
		payload = binary.BigEndian.AppendUint32(payload, keysAndValues[i+1])
	}
	return appendFrame(b, frameSettings, 0, 0, payload)
}

func appendHeaders(b []byte, stream uint32, block []byte, endsStream bool) []byte {
	var kind, flags byte = frameHeaders, 0
	if endsStream {
		flags = flagEndStream
	}
	for ; len(block) > maxFrame; kind, flags, block = frameContinuation, 0, block[maxFrame:] {
		b = appendFrame(b, kind, flags, stream, block[:maxFrame])
	}
	return appendFrame(b, kind, flags|flagEndHeaders, stream, block)
}
