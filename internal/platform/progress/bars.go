package progress

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/vbauerster/cupwriter"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

const (
	barWidth = 12
	barTick  = 250 * time.Millisecond
	barSteps = 1000
)

// bars is the screen for terminals.
type bars struct{ *mpb.Progress }

// newBars writes to out, which leads to the terminal.
func newBars(out io.Writer, terminal *os.File) bars {
	console := cupwriter.New(out, false)
	console.SetTermFd(int(terminal.Fd()))
	return bars{mpb.New(mpb.WithConsoleWriter(console), mpb.WithRefreshRate(barTick), mpb.PopCompletedMode())}
}

func (b bars) begin(phase string, length time.Duration) func(time.Duration, string, bool) {
	var text atomic.Pointer[string]
	text.Store(new(""))
	var style mpb.BarFillerBuilder = mpb.BarStyle()
	if length == 0 {
		style = mpb.SpinnerStyle().PositionLeft()
	}
	bar := b.New(barSteps, style, mpb.BarWidth(barWidth), mpb.BarFillerClearOnComplete(),
		mpb.PrependDecorators(decor.Name(fmt.Sprintf("%-11s", phase))),
		mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return *text.Load() })))
	return func(elapsed time.Duration, status string, ended bool) {
		text.Store(new(fmt.Sprintf("%4.1fs  %s", elapsed.Seconds(), status)))
		if ended {
			bar.SetCurrent(barSteps)
		} else if length > 0 {
			bar.SetCurrent(min(int64(barSteps*elapsed/length), barSteps-1))
		}
	}
}

// Write starts on a clean line, which the terminal's echo of Ctrl-C would otherwise share.
func (b bars) Write(line []byte) (int, error) {
	_, err := b.Progress.Write(append([]byte("\r\x1b[K"), line...))
	return len(line), err
}

func (bars) tick() time.Duration { return barTick }

func (b bars) Close() error {
	b.Wait()
	return nil
}
