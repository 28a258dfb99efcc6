package queue

import (
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"golang.org/x/sync/singleflight"
)

// heartbeat lets the broker notice a consumer that has vanished, and hand its messages to another.
const heartbeat = 2 * time.Second

var errNoAnswer = fmt.Errorf("RabbitMQ did not answer within %s", confirmTimeout)

// connection connects to RabbitMQ when it is first needed, and again after any failure.
type connection struct {
	at      address
	dialing singleflight.Group
	current atomic.Pointer[session]
	closed  atomic.Bool
}

// session is one connection, with a channel in confirm mode.
type session struct {
	socket   net.Conn
	conn     *amqp.Connection
	channel  *amqp.Channel
	returned chan amqp.Return // left unread until the session is dropped
	asking   sync.Mutex       // a channel cannot match replies to requests
	dropped  atomic.Bool
}

func (l *connection) session() (*session, error) {
	if s := l.current.Load(); s.alive() {
		return s, nil
	}
	dialled, err, _ := l.dialing.Do("", func() (any, error) {
		if s := l.current.Load(); s.alive() {
			return s, nil
		}
		s, err := dial(l.at)
		if err != nil {
			return nil, fmt.Errorf("cannot connect to RabbitMQ: %w", err)
		}
		l.current.Swap(s).drop()
		if l.closed.Load() {
			s.drop()
			return nil, net.ErrClosed
		}
		return s, nil
	})
	s, _ := dialled.(*session)
	return s, err
}

func (l *connection) close() {
	l.closed.Store(true)
	s := l.current.Load()
	if s.alive() {
		_ = s.withTimeout(s.conn.Close) // this only avoids a warning in the broker's log
	}
	s.drop()
}

func dial(at address) (*session, error) {
	s := &session{returned: make(chan amqp.Return, 1)}
	var err error
	s.conn, err = amqp.DialConfig(at.String(), amqp.Config{
		Heartbeat: heartbeat, TLSClientConfig: at.tls.Clone(),
		Dial: func(network, address string) (_ net.Conn, err error) {
			s.socket, err = amqp.DefaultDial(confirmTimeout)(network, address)
			return s.socket, err
		},
	})
	if err != nil {
		return nil, err
	}
	return s, s.withTimeout(func() (err error) {
		if s.channel, err = s.conn.Channel(); err != nil {
			return err
		}
		s.channel.NotifyReturn(s.returned)
		return s.channel.Confirm(false)
	})
}

func (s *session) alive() bool { return s != nil && !s.dropped.Load() && !s.channel.IsClosed() }

// withTimeout drops the session if work fails or is slow. Closing the socket is the only way to interrupt the client.
func (s *session) withTimeout(work func() error) error {
	watchdog := time.AfterFunc(confirmTimeout, s.drop)
	err := work()
	if !watchdog.Stop() {
		err = errNoAnswer
	}
	if err != nil {
		s.drop()
	}
	return err
}

func (s *session) drop() {
	if s == nil || s.dropped.Swap(true) {
		return
	}
	_ = s.socket.Close()
	go func() { // the client cannot shut down while it has a return to hand over
		for {
			select {
			case _, open := <-s.returned:
				if !open {
					return
				}
			case <-time.After(confirmTimeout):
				return
			}
		}
	}()
}

// routed checks that no message was returned. Call it after the confirmations, because the broker first returns, and
// then confirms, a message that it cannot route.
func (s *session) routed() error {
	if len(s.returned) > 0 {
		return errors.New("the queue is not on RabbitMQ; a worker creates it when it starts")
	}
	if s.dropped.Load() { // which discards the returns
		return amqp.ErrClosed
	}
	return nil
}

// ask makes one request at a time on the channel.
func (s *session) ask(request func() error) error {
	return s.withTimeout(func() error {
		s.asking.Lock()
		defer s.asking.Unlock()
		return request()
	})
}

// inspect reads the counts of ready messages and of consumers, which the broker takes at one moment.
func (s *session) inspect(name string) (counts amqp.Queue, _ error) {
	err := s.ask(func() (err error) {
		counts, err = s.channel.QueueDeclarePassive(name, true, false, false, false, nil)
		return err
	})
	return counts, err
}
