package proxy

import "bytes"

// fields reads a binary message from its start. Past the end, it gives zeros and empty texts.
type fields []byte

func (f *fields) take(n uint64) (taken []byte) {
	n = min(n, uint64(len(*f)))
	taken, *f = (*f)[:n], (*f)[n:]
	return taken
}

func (f *fields) bigEndian(size uint64) (number uint64) {
	for _, b := range f.take(size) {
		number = number<<8 | uint64(b)
	}
	return number
}

func (f *fields) littleEndian(size uint64) (number uint64) {
	for i, b := range f.take(size) {
		number |= uint64(b) << (8 * i)
	}
	return number
}

// varying reads MySQL's length-encoded integer.
func (f *fields) varying() uint64 {
	first := f.littleEndian(1)
	if first < 0xfc || first == 0xff {
		return first
	}
	return f.littleEndian([...]uint64{2, 3, 8}[first-0xfc])
}

// terminated reads a text that ends with a zero byte.
func (f *fields) terminated() string {
	text, rest, _ := bytes.Cut(*f, []byte{0})
	*f = rest
	return string(text)
}

// short reads a text that follows one byte of length.
func (f *fields) short() string { return string(f.take(f.bigEndian(1))) }
