package queue

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"seckillctl/internal/platform/testenv"
	"seckillctl/server/internal/testbed"
)

// broker runs for all the clauses of the contract, each of which has its own topics.
type broker struct {
	url     string
	proxy   *proxy
	restart func(meanwhile func())
}

func TestTheContract(t *testing.T) {
	log := captureLog(t)
	var running sync.WaitGroup // the clauses mostly wait, so all brokers run at once whatever -parallel says
	for _, kind := range kinds {
		running.Go(func() {
			t.Run(kind.name, func(t *testing.T) {
				b := startBroker(t, kind)
				for _, clause := range []struct {
					name string
					test func(clause)
				}{
					{"refused", comesAgainUntilHandled}, {"two-consumers", twoConsumersEmptyOneLane},
					{"held", depthCountsWhatAnotherHolds},
					{"lost-ack", comesAgainAfterALostAck}, {"silent", givesUpOnASilentBroker},
					{"strangers", refusesWrongCredentials}, {"restart", outlivesARestart},
				} {
					t.Run(clause.name, func(t *testing.T) { clause.test(b.clause(t, Topic(clause.name))) })
				}
			})
		})
	}
	running.Wait()
	if strings.Contains(log.String(), password) {
		t.Errorf("the log holds the password:\n%s", log)
	}
}

func startBroker(t *testing.T, kind kind) broker {
	daemon := testenv.NewDaemon(t)
	port := daemon.Port()
	b := broker{proxy: startProxy(t, "127.0.0.1:"+port)}
	b.url = fmt.Sprintf(kind.url, password, b.proxy.Addr()) + "ca=" + url.QueryEscape(daemon.CertificateFile)
	start := kind.prepare(t, site{daemon, testbed.Got(strconv.Atoi(port))(t), b.proxy.Addr()})
	stop := start()
	t.Cleanup(func() { stop() })
	b.restart = func(meanwhile func()) {
		stop()
		meanwhile()
		stop = start()
	}
	b.clause(t, "first").declared()
	return b
}

type clause struct {
	*testing.T
	broker
	topic Topic
}

func (b broker) clause(t *testing.T, topic Topic) clause { return clause{t, b, topic} }

// open connects as another process would.
func (c clause) open() Queue {
	q := testbed.Got(Open(c.url, c.topic))(c)
	c.Cleanup(q.Close)
	return q
}

// declared waits for the broker, as a starting worker does.
func (c clause) declared(messages ...string) Queue {
	q := c.open()
	testbed.Await(c, "the declaration", func() bool { return q.Declare(c.Context()) == nil })
	for _, message := range messages {
		testbed.Must(c, q.Publish(c.Context(), []byte(message)))
	}
	return q
}

// awaitEmpty allows for errors while a client connects.
func (c clause) awaitEmpty(q Queue) {
	c.Helper()
	var depth int64
	var err error
	defer func() {
		if c.Failed() {
			c.Logf("the last depth: %d, %v", depth, err)
		}
	}()
	testbed.Await(c, "the acknowledgements", func() bool {
		depth, err = q.Depth(c.Context())
		return err == nil && depth == 0
	})
}

// consume hands each message to take, one at a time over all the queues. stop returns those that came, in order.
func (c clause) consume(take func(message string) error, queues ...Queue) (stop func() []string) {
	ctx, cancel := context.WithCancel(c.Context())
	var consuming sync.WaitGroup
	var taking sync.Mutex
	var came []string
	for _, q := range queues {
		consuming.Go(func() {
			err := q.Consume(ctx, func(messages [][]byte) (err error) {
				taking.Lock()
				defer taking.Unlock()
				for _, message := range messages {
					came, err = append(came, string(message)), errors.Join(err, take(string(message)))
				}
				return err
			})
			if err != nil && ctx.Err() == nil {
				c.Error(err)
			}
		})
	}
	c.Cleanup(consuming.Wait)
	return func() []string {
		cancel()
		consuming.Wait()
		return came
	}
}

func accept(string) error { return nil }

func comesAgainUntilHandled(c clause) {
	early := c.clause(c.T, "undeclared").open()
	if err := early.Publish(c.Context(), []byte("early")); err == nil {
		c.Error("a message was confirmed with nothing declared to hold it")
	}
	if depth, err := early.Depth(c.Context()); err == nil {
		c.Errorf("read a depth of %d from a queue that is not there", depth)
	}
	q := c.declared("order")
	testbed.Must(c, q.Declare(c.Context())) // as after a restart
	refused := false
	stop := c.consume(func(string) error {
		if !refused {
			refused = true
			return errors.New("not now")
		}
		return nil
	}, q)
	c.awaitEmpty(q)
	testbed.Equal(c, "deliveries", fmt.Sprint(stop()), "[order order]")
}

func twoConsumersEmptyOneLane(c clause) {
	orders, visits := c.declared(), c.clause(c.T, "other").declared("visit")
	var want []string
	var messages [][]byte
	for i := range prefetch + 100 {
		want = append(want, fmt.Sprintf("%03d\n", i))
		messages = append(messages, []byte(want[i]))
	}
	for some := range slices.Chunk(messages, 100) {
		testbed.Must(c, orders.Publish(c.Context(), some...))
	}
	testbed.Equal(c, "orders waiting", testbed.Got(orders.Depth(c.Context()))(c), int64(len(want)))
	stop := c.consume(accept, orders, c.declared())
	c.awaitEmpty(orders)
	testbed.Equal(c, "messages, each at least once",
		fmt.Sprint(slices.Compact(slices.Sorted(slices.Values(stop())))), fmt.Sprint(want))
	testbed.Equal(c, "visits waiting", testbed.Got(visits.Depth(c.Context()))(c), 1)
}

// The message is held for longer than any timer, and then its consumer gives up.
func depthCountsWhatAnotherHolds(c clause) {
	watcher := c.declared("order")
	var held atomic.Bool
	holding, release := context.WithCancel(c.Context())
	defer release()
	stop := c.consume(func(string) error {
		held.Store(true)
		<-holding.Done()
		return errors.New("shutting down")
	}, c.declared())
	waiting := func() bool {
		testbed.Equal(c, "the depth is zero", testbed.Got(watcher.Depth(c.Context()))(c) == 0, false)
		return true
	}
	testbed.Await(c, "the delivery", func() bool { return waiting() && held.Load() })
	since := time.Now()
	testbed.Await(c, "the timers", func() bool { return waiting() && time.Since(since) > redeliverAfter+linger })
	release()
	stop()
	waiting()
	stop = c.consume(accept, watcher)
	c.awaitEmpty(watcher)
	testbed.Equal(c, "what the next consumer got", fmt.Sprint(slices.Compact(stop())), "[order]")
}

// The watcher has a client of its own. Were it to borrow the consumer's connection, the ack would get through on a new
// one.
func comesAgainAfterALostAck(c clause) {
	q, watcher := c.declared("order"), c.declared()
	silence := sync.OnceFunc(func() { c.proxy.era.Add(1) })
	stop := c.consume(func(string) error {
		silence()
		return nil
	}, q)
	c.awaitEmpty(watcher)
	testbed.Equal(c, "it came again", len(stop()) > 1, true)
}

func givesUpOnASilentBroker(c clause) {
	q := c.declared("first")
	c.proxy.mute.Store(true)
	defer c.proxy.mute.Store(false)
	var failures atomic.Int64
	fails := func(err error) {
		if err != nil {
			failures.Add(1)
		}
	}
	const publishers = 20
	for range publishers {
		go func() { fails(q.Publish(c.Context(), bytes.Repeat([]byte("x"), 128<<10))) }()
	}
	go func() {
		_, err := q.Depth(c.Context())
		fails(err)
	}()
	testbed.Await(c, "every call to fail", func() bool { return failures.Load() == publishers+1 })
	c.proxy.mute.Store(false)
	testbed.Await(c, "a publish to work again", func() bool { return q.Publish(c.Context(), []byte("last")) == nil })
}

func refusesWrongCredentials(c clause) {
	c.declared()
	untrusting, _, _ := strings.Cut(c.url, "ca=")
	for url, reasons := range map[string][]string{
		strings.Replace(c.url, password, password+"2", 1): {
			"Authorization Violation", "username or password", "WRONGPASS", "SASL",
		},
		untrusting: {"certificate"},
	} {
		stranger := c
		stranger.url = url
		q := stranger.open()
		var err error
		defer func() { c.Log(err) }()
		testbed.Await(c, "a refusal that gives its reason", func() bool {
			if err = q.Declare(c.Context()); err == nil || strings.Contains(err.Error(), password) {
				c.Fatalf("%s gave %v", url, err)
			}
			return slices.ContainsFunc(reasons, func(reason string) bool {
				return strings.Contains(err.Error(), reason)
			})
		})
	}
}

func outlivesARestart(c clause) {
	q := c.declared("held", "waiting")
	var held atomic.Bool
	down, wentDown := context.WithCancel(c.Context())
	defer wentDown()
	stored := map[string]bool{}
	stop := c.consume(func(message string) error {
		if !held.Swap(true) {
			<-down.Done()
			return errors.New("not now")
		}
		stored[message] = true
		return nil
	}, q)
	testbed.Await(c, "the delivery", held.Load)
	var newcomer Queue
	c.restart(func() {
		wentDown()
		newcomer = c.open()
		if depth, err := newcomer.Depth(c.Context()); err == nil {
			c.Errorf("read a depth of %d with no broker", depth)
		}
	})
	testbed.Await(c, "the old client to publish", func() bool { return q.Publish(c.Context(), []byte("later")) == nil })
	c.awaitEmpty(newcomer)
	stop()
	testbed.Equal(c, "stored", fmt.Sprint(stored), "map[held:true later:true waiting:true]")
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(line)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func captureLog(t *testing.T) *logBuffer {
	log, before := new(logBuffer), slog.Default()
	slog.SetDefault(slog.New(slog.NewTextHandler(log, nil)))
	t.Cleanup(func() {
		if slog.SetDefault(before); t.Failed() {
			t.Log(log)
		}
	})
	return log
}
