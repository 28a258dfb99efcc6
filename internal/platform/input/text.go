package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxLine = 1 << 20

// ReadText returns a file of at most limit bytes as UTF-8 with LF line ends.
func ReadText(path string, limit int64) ([]byte, error) {
	file, err := openLimited(path, limit)
	if err != nil {
		return nil, unreadable(path, err)
	}
	defer file.Close()
	toUTF8 := transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator)
	lines := bufio.NewScanner(transform.NewReader(file, toUTF8))
	lines.Buffer(nil, maxLine)
	lines.Split(splitLines)
	text := make([]byte, 0, min(file.size, maxStream))
	for lines.Scan() {
		line := lines.Bytes()
		if text = append(text, bytes.TrimRight(line, "\r\n")...); bytes.ContainsAny(line[len(line)-1:], "\r\n") {
			text = append(text, '\n')
		}
	}
	lastLine := func() string { return fmt.Sprintf("%s:%d", path, bytes.Count(text, []byte("\n"))+1) }
	switch err := lines.Err(); {
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return nil, Errorf(lastLine(), "this is not UTF-8; save the file as UTF-8")
	case errors.Is(err, bufio.ErrTooLong):
		return nil, Errorf(lastLine(), "the line is longer than the limit of %s; check that this is the right file",
			humanize.IBytes(maxLine))
	case err != nil:
		return nil, unreadable(path, err)
	}
	return text, nil
}

// splitLines gives each line with its end, which is LF, CRLF or CR.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, _ error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end >= 0 && bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end+2], nil
	case end >= 0 && (data[end] == '\n' || end+1 < len(data)):
		return end + 1, data[:end+1], nil
	case atEOF && len(data) > 0:
		return len(data), data, nil
	}
	return 0, nil, nil
}

func unreadable(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if errors.Is(err, ErrTooLarge) {
		return Errorf(path, "%v", err)
	}
	return Errorf(path, "cannot read the file: %v", err)
}
