// Package progress shows what a rehearsal is doing: bars on a terminal, and a plain line each second elsewhere.
package progress

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// Display shows one phase at a time. Say may be called from any goroutine; Phase and Close from one.
type Display struct {
	screen screen
	end    func()
}

// screen draws. begin returns the function that is given the phase's status at each tick, and a last time when it ends.
type screen interface {
	begin(phase string, length time.Duration) func(elapsed time.Duration, status string, ended bool)
	tick() time.Duration
	io.WriteCloser
}

// New draws on out.
func New(out io.Writer) *Display {
	d := &Display{screen: &lines{out: out}, end: func() {}}
	underlying := out
	if stream, ok := out.(*Stream); ok {
		underlying = stream.out
	}
	if file, ok := underlying.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		d.screen = newBars(out, file)
	}
	return d
}

// Phase ends the current phase and begins another. length is 0 if it is not known.
// status is called from a ticker, never concurrently.
func (d *Display) Phase(name string, length time.Duration, status func() string) {
	d.end()
	draw, began, stop := d.screen.begin(name, length), time.Now(), make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		ticker := time.NewTicker(d.screen.tick())
		defer ticker.Stop()
		for ended := false; !ended; {
			select {
			case <-ticker.C:
			case <-stop:
				ended = true
			}
			draw(time.Since(began), status(), ended)
		}
	})
	d.end = sync.OnceFunc(func() {
		close(stop)
		drawing.Wait()
	})
}

// Say prints a line that stays.
func (d *Display) Say(format string, args ...any) { fmt.Fprintf(d.screen, format+"\n", args...) }

// Close ends the last phase.
func (d *Display) Close() {
	d.end()
	_ = d.screen.Close()
}

// lines is the screen for logs and pipes.
type lines struct {
	mu  sync.Mutex
	out io.Writer
}

func (l *lines) begin(phase string, _ time.Duration) func(time.Duration, string, bool) {
	return func(elapsed time.Duration, status string, _ bool) {
		fmt.Fprintf(l, "%-11s %5.1fs  %s\n", phase, elapsed.Seconds(), status)
	}
}

func (l *lines) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.out.Write(line)
}

func (*lines) tick() time.Duration { return time.Second }
func (*lines) Close() error        { return nil }
