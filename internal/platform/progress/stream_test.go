package progress

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func TestAReaderThatNeverReadsIsWaitedForOnlyOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, writer := io.Pipe()
		defer reader.Close()
		stopWaiting := make(chan struct{})
		close(stopWaiting)
		stream, began := NewStream(writer, stopWaiting), time.Now()
		for range 3 * maxPending / 1024 {
			fmt.Fprintf(stream, "%1024s", "progress")
		}
		if err := stream.Flush(); err != nil || time.Since(began) != writeWait+flushWait {
			t.Errorf("waited %s, and got %v", time.Since(began), err)
		}
		if len(stream.pending) > maxPending {
			t.Errorf("%d bytes are queued", len(stream.pending))
		}
	})
}

func TestALateReaderGetsEverythingInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, writer := io.Pipe()
		var sent bytes.Buffer
		go func() {
			stream := NewStream(writer, nil)
			for line := range 3 * maxPending / 1024 {
				fmt.Fprintf(io.MultiWriter(stream, &sent), "%1024d", line)
			}
			writer.CloseWithError(stream.Flush())
		}()
		time.Sleep(time.Hour)
		if got, err := io.ReadAll(reader); err != nil || !bytes.Equal(got, sent.Bytes()) {
			t.Errorf("got %d of %d bytes: %v", len(got), sent.Len(), err)
		}
	})
}

func TestOnlyAReaderThatLeftIsNoError(t *testing.T) {
	for cause, want := range map[error]error{syscall.EPIPE: nil, syscall.EIO: nil, syscall.ENOSPC: syscall.ENOSPC} {
		reader, writer := io.Pipe()
		reader.CloseWithError(&os.PathError{Op: "write", Err: cause})
		stream := NewStream(writer, nil)
		fmt.Fprintln(stream, "PASS")
		if err := stream.Flush(); !errors.Is(err, want) {
			t.Errorf("%v gave %v, want %v", cause, err, want)
		}
	}
}
