package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/dustin/go-humanize"
)

const (
	// MaxPEMBytes is the limit for a file of certificates or a key.
	MaxPEMBytes = 4 << 20
	// maxStream is the limit for a pipe or a device, which must be held in memory before it is known to be too large.
	maxStream = 64 << 20
)

// ErrTooLarge marks a file that is over its limit, or has no end.
var ErrTooLarge = errors.New("the file is larger than the limit")

// ReadFile is os.ReadFile for a path that a user chose: it refuses a file of more than limit bytes.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, err := openLimited(path, limit)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// limitedFile fails a read that goes past the limit.
type limitedFile struct {
	io.ReadCloser
	size, left int64
	tooLarge   error
}

func openLimited(path string, limit int64) (*limitedFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	advice := ""
	if !info.Mode().IsRegular() && limit > maxStream {
		limit, advice = maxStream, " for a pipe or a device; write it to a regular file"
	}
	cause := fmt.Errorf("%w of %s%s", ErrTooLarge, humanize.IBytes(uint64(limit)), advice)
	tooLarge := &fs.PathError{Op: "read", Path: path, Err: cause}
	if info.Size() > limit {
		return nil, errors.Join(tooLarge, file.Close())
	}
	return &limitedFile{file, info.Size(), limit, tooLarge}, nil
}

func (f *limitedFile) Read(p []byte) (int, error) {
	n, err := f.ReadCloser.Read(p)
	if f.left -= int64(n); f.left < 0 {
		return 0, f.tooLarge
	}
	return n, err
}
