package queue

import (
	"cmp"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// defaultSession is the least that brokers allow by default. A dead worker's partitions wait that long.
const defaultSession = "6s"

// kafkaOptions are those of every client. Each wait is short, so that a broker's return is seen at once.
func kafkaOptions(at address) ([]kgo.Opt, error) {
	session, err := time.ParseDuration(cmp.Or(at.options.Get("session_timeout"), defaultSession))
	if err != nil || session < time.Second {
		return nil, errors.New("session_timeout must be a time of 1s or more")
	}
	const retryEvery, heartbeatEvery = 100 * time.Millisecond, 300 * time.Millisecond
	options := []kgo.Opt{
		kgo.SeedBrokers(at.hosts()...), kgo.DialTimeout(confirmTimeout), kgo.RequestTimeoutOverhead(confirmTimeout),
		kgo.MetadataMinAge(retryEvery), kgo.RetryBackoffFn(func(int) time.Duration { return retryEvery }),
		kgo.DisableClientMetrics(),
		kgo.SessionTimeout(session), kgo.HeartbeatInterval(heartbeatEvery),
	}
	if at.tls != nil {
		options = append(options, kgo.DialTLSConfig(at.tls))
	}
	if at.User == nil && !at.options.Has("sasl") {
		return options, nil
	}
	mechanism, err := saslMechanism(at)
	return append(options, kgo.SASL(mechanism)), err
}

func saslMechanism(at address) (sasl.Mechanism, error) {
	user := at.User.Username()
	password, _ := at.User.Password()
	if user == "" || password == "" {
		return nil, errors.New("SASL needs kafka://USER:PASSWORD@HOST:PORT")
	}
	switch at.options.Get("sasl") {
	case "plain":
		return plain.Auth{User: user, Pass: password}.AsMechanism(), nil
	case "scram-sha-256", "":
		return scram.Auth{User: user, Pass: password}.AsSha256Mechanism(), nil
	case "scram-sha-512":
		return scram.Auth{User: user, Pass: password}.AsSha512Mechanism(), nil
	}
	return nil, errors.New("sasl must be plain, scram-sha-256 or scram-sha-512")
}
