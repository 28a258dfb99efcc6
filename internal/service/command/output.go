package command

import (
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// fileOutput takes the output of a command that may start the service. Unlike a pipe, a file can still be written
// after seckillctl has ended. While the command runs, the file is cut back to its limit.
type fileOutput struct {
	file  *os.File
	limit int64
	ended chan struct{}
}

func newFileOutput(limit int64) (*fileOutput, error) {
	created, err := os.CreateTemp("", "seckillctl-output-")
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(created.Name(), os.O_RDWR|os.O_APPEND, 0) // so that writing goes on from the cut
	if err = errors.Join(err, created.Close(), os.Remove(created.Name())); err != nil {
		return nil, err
	}
	o := &fileOutput{file, limit, make(chan struct{})}
	go func() {
		for tick := time.Tick(20 * time.Millisecond); ; {
			select {
			case <-o.ended:
				return
			case <-tick:
				if info, err := file.Stat(); err == nil && info.Size() > limit {
					_ = file.Truncate(limit) // the next tick tries again
				}
			}
		}
	}()
	return o, nil
}

// collect returns the output up to the limit. Call it once, when the command has ended.
func (o *fileOutput) collect() []byte {
	o.ended <- struct{}{}
	defer o.file.Close()
	said, _ := io.ReadAll(io.NewSectionReader(o.file, 0, o.limit)) // a log is worth keeping as far as it can be read
	return said
}

// pipeOutput takes the output of a probe, and stores nothing beyond its limit.
type pipeOutput struct {
	reader, writer *os.File
	limit          int
	onFull         func()
	kept           []byte
	stopped        chan struct{}
}

func newPipeOutput(limit int, onFull func()) (*pipeOutput, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	o := &pipeOutput{reader: reader, writer: writer, limit: limit, onFull: onFull, stopped: make(chan struct{})}
	go func() {
		defer close(o.stopped)
		_, _ = io.Copy(o, reader) // until collect sets a deadline
	}()
	return o, nil
}

func (o *pipeOutput) Write(p []byte) (int, error) {
	if o.kept = append(o.kept, p[:min(len(p), o.limit-len(o.kept))]...); len(o.kept) == o.limit {
		o.onFull()
	}
	return len(p), nil
}

// collect returns the output up to the limit. Call it once, when the command has ended. It takes what is in the pipe
// by then, and does not wait for the pipe's end, which a process in the background may hold open.
func (o *pipeOutput) collect() []byte {
	_, _ = o.writer.Close(), o.reader.SetReadDeadline(time.Now()) // neither fails on an open pipe
	<-o.stopped
	_ = o.reader.SetReadDeadline(time.Time{})
	raw, _ := o.reader.SyscallConn()
	_ = raw.Control(func(fd uintptr) {
		for rest := make([]byte, 32<<10); len(o.kept) < o.limit; {
			n, _ := syscall.Read(int(fd), rest) // the pipe does not block
			if n <= 0 {
				return
			}
			_, _ = o.Write(rest[:n])
		}
	})
	go func() { // a closed pipe would end that process at its next line
		defer o.reader.Close()
		_, _ = io.Copy(io.Discard, o.reader)
	}()
	return o.kept
}
