package transport

import (
	"bytes"
	"encoding/binary"

	"golang.org/x/net/http2/hpack"
)

// Headers are translated between HTTP/1.1 text and HPACK (RFC 7541), with no dynamic table in either direction.

// The positions of some names in the static table.
const (
	indexAuthority, indexMethod, indexPath, indexScheme = 1, 2, 4, 6
	staticEntries                                       = 61
)

var staticTable = func() (table [staticEntries + 1]hpack.HeaderField) {
	for index := 1; index <= staticEntries; index++ {
		fields, _ := hpack.NewDecoder(0, nil).DecodeFull([]byte{0x80 | byte(index)})
		table[index] = fields[0]
	}
	return table
}()

// http2Request is a request as HTTP/2 sends it.
type http2Request struct {
	block, body []byte
	fields      []byte // of the block, that come after the pseudo-headers
}

func (r *http2Request) translate(request []byte, scheme string) {
	line, rest := cutLine(request)
	method, line, _ := bytes.Cut(line, []byte(" "))
	path := line[:bytes.LastIndexByte(line, ' ')]
	r.block = appendText(append(r.block[:0], indexMethod), method)
	r.block = appendText(append(r.block, indexScheme), scheme)
	r.block, r.fields = appendText(append(r.block, indexPath), path), r.fields[:0]
	for line, rest = cutLine(rest); len(line) > 0; line, rest = cutLine(rest) {
		name, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.Trim(value, " \t")
		start := len(r.fields)
		r.fields = appendText(append(r.fields, 0), name)
		name = r.fields[len(r.fields)-len(name):]
		for i, letter := range name {
			if 'A' <= letter && letter <= 'Z' {
				name[i] += 'a' - 'A'
			}
		}
		switch string(name) {
		case "host":
			r.block, r.fields = appendText(append(r.block, indexAuthority), value), r.fields[:start]
		case "connection", "keep-alive", "proxy-connection", "te", "upgrade": // HTTP/2 forbids them
			r.fields = r.fields[:start]
		default:
			r.fields = appendText(r.fields, value)
		}
	}
	r.block, r.body = append(r.block, r.fields...), rest
}

func cutLine(text []byte) (line, rest []byte) {
	end := bytes.IndexByte(text, '\n')
	return text[:end-len("\r")], text[end+1:]
}

func appendText[T string | []byte](b []byte, text T) []byte {
	const longest = 1<<7 - 1 // that fits into the first byte
	if len(text) < longest {
		return append(append(b, byte(len(text))), text...)
	}
	return append(binary.AppendUvarint(append(b, longest), uint64(len(text)-longest)), text...)
}

// headerDecoder writes the head of a reply as HTTP/1.1 text.
type headerDecoder struct {
	head      bytes.Buffer
	lastBlock []byte // that gave head. Most replies have the same headers as the one before.
	rest      []byte // of the block
	malformed bool
}

// decode returns a text that is valid until the next call.
func (d *headerDecoder) decode(block []byte) ([]byte, error) {
	if len(block) > 0 && bytes.Equal(block, d.lastBlock) {
		return d.head.Bytes(), nil
	}
	d.head.Reset()
	d.lastBlock, d.rest, d.malformed = d.lastBlock[:0], block, false
	for len(d.rest) > 0 && !d.malformed {
		d.field()
		if d.head.Len() > maxHeader {
			return nil, ErrTooLarge
		}
	}
	if d.malformed || d.head.Len() == 0 {
		return nil, ErrMalformed
	}
	d.head.WriteString("\r\n")
	d.lastBlock = append(d.lastBlock, block...)
	return d.head.Bytes(), nil
}

func (d *headerDecoder) field() {
	first, start, bits := d.rest[0], d.head.Len(), 4
	switch {
	case first&0x80 != 0:
		bits = 7
	case first&0x40 != 0:
		bits = 6
	case first&0x20 != 0: // a new size for the dynamic table
		d.number(5)
		return
	}
	index, isWhole := d.number(bits), bits == 7
	if index > staticEntries || index == 0 && isWhole {
		d.malformed = true
		return
	}
	if d.head.WriteString(staticTable[index].Name); index == 0 {
		d.text()
	}
	name := d.head.Bytes()[start:]
	if isStatus := string(name) == ":status"; isStatus && start == 0 {
		d.head.Reset()
		d.head.WriteString("HTTP/1.1 ")
	} else {
		d.malformed = d.malformed || start == 0 || len(name) == 0 || bytes.ContainsAny(name, ": \t")
		d.head.WriteString(": ")
	}
	if isWhole {
		d.head.WriteString(staticTable[index].Value)
	} else {
		d.text()
	}
	d.malformed = d.malformed || bytes.ContainsAny(d.head.Bytes()[start:], "\r\n\x00")
	d.head.WriteString("\r\n")
}

func (d *headerDecoder) number(bits int) uint64 {
	longest := uint64(1)<<bits - 1
	number := uint64(d.rest[0]) & longest
	if d.rest = d.rest[1:]; number < longest {
		return number
	}
	more, size := binary.Uvarint(d.rest)
	if size <= 0 || more > 1<<32 {
		d.malformed = true
		return 0
	}
	d.rest = d.rest[size:]
	return number + more
}

func (d *headerDecoder) text() {
	if d.malformed = d.malformed || len(d.rest) == 0; d.malformed {
		return
	}
	isCoded := d.rest[0]&0x80 != 0
	length := d.number(7)
	if d.malformed = d.malformed || length > uint64(len(d.rest)); d.malformed {
		return
	}
	text := d.rest[:length]
	if d.rest = d.rest[length:]; isCoded {
		_, err := hpack.HuffmanDecode(&d.head, text)
		d.malformed = err != nil
	} else {
		d.head.Write(text)
	}
}
