package proxy

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	natsLineBytes    = 64 << 10
	natsLongestInbox = 256
	natsAckPrefix    = "$JS.ACK."
	natsInboxPrefix  = "_INBOX."
)

var (
	natsRequests = []string{"PUB", "HPUB", "CONNECT", "SUB", "UNSUB", "PING", "PONG"}
	natsReplies  = []string{"MSG", "HMSG", "INFO", "+OK", "-ERR", "PING", "PONG"}

	natsHousekeeping = regexp.MustCompile(`^\$(JS\.([^.]+\.)?API|JS\.FC|JS\.EVENT|SYS|SRV)\.`)
	natsStatus       = regexp.MustCompile(`^NATS/1\.0 +[0-9]`)
	natsError        = regexp.MustCompile(`^\{("type":"[^"]*",)?"error":\{`)
)

// natsReader reads core NATS and JetStream.
type natsReader struct {
	waiting map[string]*Call // by the inbox for the reply; nil for housekeeping
}

func newNATSReader() reader { return &natsReader{waiting: map[string]*Call{}} }

// natsMessage is a publish or a delivery. Its header and its body may be cut short.
type natsMessage struct {
	subject, replyTo string
	header, body     []byte
}

// readNATS reads one operation, of which the first two carry a message. The step has size 0 until enough has come.
// The arguments of a message start with this many that are always there.
func readNATS(data []byte, operations []string, fixed int) (*natsMessage, step) {
	line, _, ended := bytes.Cut(data[:min(len(data), natsLineBytes)], []byte("\n"))
	words := strings.Fields(string(line))
	if len(words) == 0 || !ended && len(line) == natsLineBytes {
		return nil, notUnderstood("NATS")
	}
	name, args := strings.ToUpper(words[0]), words[1:]
	operation := slices.IndexFunc(operations, func(o string) bool {
		return o == name || !ended && strings.HasPrefix(o, name)
	})
	switch {
	case operation < 0:
		return nil, notUnderstood("NATS")
	case !ended:
		return nil, step{}
	case operation > 1:
		return nil, step{size: len(line) + 1}
	}
	sizesAt := len(args) - 1 - operation // with headers there are two sizes
	if sizesAt != fixed && sizesAt != fixed+1 {
		return nil, notUnderstood("NATS")
	}
	headerSize, badHeader := strconv.ParseUint(args[sizesAt], 10, 30)
	total, badTotal := strconv.ParseUint(args[len(args)-1], 10, 30)
	if badHeader != nil || badTotal != nil {
		return nil, notUnderstood("NATS")
	}
	size := len(line) + 1 + int(total) + len("\r\n")
	whole, ok := head(data, size)
	if !ok {
		return nil, step{}
	}
	rest := fields(whole[len(line)+1:])
	content := fields(rest.take(total))
	message := &natsMessage{subject: args[0], header: content.take(headerSize * uint64(operation))}
	message.body, message.replyTo = content, strings.Join(args[fixed:sizesAt], "")
	return message, step{size: size}
}

func (r *natsReader) request(data []byte) step {
	if data[0] == tlsHandshake {
		return encrypted("Turn off TLS in the client and the server: use nats:// in place of tls://.")
	}
	message, next := readNATS(data, natsRequests, 1)
	if message == nil {
		return next
	}
	var call *Call
	switch {
	case strings.HasPrefix(message.subject, natsAckPrefix):
		call = natsAcknowledgement(message)
	case !natsHousekeeping.MatchString(message.subject):
		call = newCall(Told, Publishes, "PUB", natsSubject(message.subject))
	case strings.Contains(message.subject, ".CONSUMER.MSG.NEXT."): // what answers a pull is a delivery
		return next
	}
	if inbox := message.replyTo; inbox != "" && len(inbox) <= natsLongestInbox {
		if len(r.waiting) >= maxTracked {
			return tooManyTracked()
		}
		if r.waiting[strings.Clone(inbox)] = call; call != nil {
			call.Form = Asked
		}
	}
	return asking(next.size, call)
}

// natsAcknowledgement names the stream but not the consumer, whose name may be new after each start.
func natsAcknowledgement(message *natsMessage) *Call {
	const oldTokens = 9 // the new form has a domain and an account before the stream
	tokens := strings.Split(message.subject, ".")
	stream := tokens[2]
	if len(tokens) > oldTokens {
		stream = tokens[4]
	}
	switch word, _, _ := strings.Cut(string(message.body), " "); word {
	case "+NXT": // it also pulls, and its inbox is for that
		message.replyTo = ""
		fallthrough
	case "", "+ACK":
		return newCall(Told, Acknowledges, "+ACK", stream)
	case "-NAK", "+TERM":
		return newCall(Told, Rejects, strings.Clone(word), stream)
	}
	return nil
}

func natsSubject(subject string) string {
	if strings.HasPrefix(subject, natsInboxPrefix) {
		return natsInboxPrefix + "?"
	}
	return subject
}

func (r *natsReader) reply(data []byte) step {
	message, next := readNATS(data, natsReplies, 2)
	if message == nil {
		return next
	}
	isStatus := natsStatus.Match(message.header)
	if call, awaited := r.waiting[message.subject]; awaited {
		delete(r.waiting, message.subject)
		return answering(next.size, call, Result{Failed: isStatus || natsError.Match(message.body)})
	}
	// A second answer to a request is no delivery.
	isAnswer := strings.HasPrefix(message.subject, natsInboxPrefix)
	if isStatus || isAnswer || natsHousekeeping.MatchString(message.subject) {
		return next
	}
	return delivering(next.size, "MSG", message.subject)
}
