//go:build bench

package bench

import (
	"math"
	"net/netip"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"seckillctl/internal/platform/rawsock"
)

// fixedRate is the default scenario's, and one that vegeta holds on a core.
const fixedRate = 10_000

func TestFixedRate(t *testing.T) {
	f, rate := newTestbed(t), strconv.Itoa(fixedRate)
	compare("requests per CPU second at "+rate+"/s",
		contender{"seckillctl", func() float64 {
			requests, cpu, _ := f.rehearse(rate, *length, distinctBuyers)
			return requests / cpu
		}},
		f.vegeta(rate), f.bare("a bare epoll loop", fixedRate, true), f.bare("a bare loop that reads late", fixedRate, false),
	)
}

// TestBareLoop shows the most that a generator could gain over wrk at full speed.
func TestBareLoop(t *testing.T) {
	f := newTestbed(t)
	compare("requests per CPU second", f.bare("a bare epoll loop", math.MaxInt32, true), f.wrk())
}

// bareLoop is the least that a generator can do: one thread sends one request over and over, and neither parses nor
// records the replies. It shows how much of the cost is the kernel's.
type bareLoop struct {
	testbed
	poller     int // 0 if replies wait for the next tick, which would falsify their latency
	free, busy []int
	answered   int
}

func (f testbed) bare(name string, rate float64, prompt bool) contender {
	return contender{name, func() float64 {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		var anywhere, second unix.CPUSet
		second.Set(1)
		f.must(unix.SchedGetaffinity(0, &anywhere))
		f.must(unix.SchedSetaffinity(0, &second))
		defer func() { f.must(unix.SchedSetaffinity(0, &anywhere)) }()

		loop := bareLoop{testbed: f}
		if prompt {
			poller, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
			f.must(err)
			defer unix.Close(poller)
			loop.poller = poller
		}
		for range 64 {
			defer unix.Close(loop.dial())
		}
		before := f.threadCPU()
		loop.run(rate)
		return float64(loop.answered) / (f.threadCPU() - before).Seconds()
	}}
}

func (l *bareLoop) dial() int {
	to := netip.MustParseAddrPort(l.address)
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	l.must(err)
	l.must(unix.Connect(fd, &unix.SockaddrInet4{Addr: to.Addr().As4(), Port: int(to.Port())}))
	l.must(unix.SetNonblock(fd, true))
	if l.poller != 0 {
		readable := unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLET, Fd: int32(fd)}
		l.must(unix.EpollCtl(l.poller, unix.EPOLL_CTL_ADD, fd, &readable))
	}
	l.free = append(l.free, fd)
	return fd
}

// run sends what is due once a millisecond, as seckillctl does.
func (l *bareLoop) run(rate float64) {
	request := []byte("GET /buy?user=1 HTTP/1.1\r\nHost: " + l.address + "\r\n\r\n")
	reply, events := make([]byte, 1024), make([]unix.EpollEvent, 64)
	receive := func(fd int) bool {
		count, errno := rawsock.Receive(uintptr(fd), reply)
		if errno == 0 && count > 0 {
			l.free, l.answered = append(l.free, fd), l.answered+1
		}
		return errno == 0
	}
	for start, sent := time.Now(), 0; time.Since(start) < *length; {
		for due := int(time.Since(start).Seconds() * rate); sent < due && len(l.free) > 0; sent++ {
			if _, errno := rawsock.Send(uintptr(l.free[0]), request); errno != 0 {
				l.Fatal(errno)
			}
			l.busy, l.free = append(l.busy, l.free[0]), l.free[1:]
		}
		if l.poller == 0 {
			// A signal only brings the tick forward.
			_ = unix.Nanosleep(&unix.Timespec{Nsec: int64(time.Millisecond)}, nil)
			l.busy = slices.DeleteFunc(l.busy, receive)
			continue
		}
		for tick := time.Now(); time.Since(tick) < time.Millisecond; l.busy = l.busy[:0] {
			count, _ := unix.EpollWait(l.poller, events, 1)
			for _, event := range events[:max(count, 0)] {
				receive(int(event.Fd))
			}
			if rate > fixedRate {
				tick = time.Time{} // a connection that is free sends at once
			}
		}
	}
}

func (f testbed) threadCPU() time.Duration {
	var usage unix.Rusage
	f.must(unix.Getrusage(unix.RUSAGE_THREAD, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func (f testbed) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}
