package proxy

import (
	"encoding/binary"
	"strings"

	"seckillctl/internal/platform/sqltext"
)

const (
	postgresVersion                                        = 3
	postgresCancel, postgresAsksForTLS, postgresAsksForGSS = 80877102, 80877103, 80877104
	postgresLongestStartup, postgresLongestName            = 10000, 63 // the server's own limits

	postgresRequests = "QPBESHCDXFpdcf"
	postgresReplies  = "RKSZTDCEINAGHWVdcnstv123"
	postgresPlainFix = "Turn off encryption in the client: sslmode=disable, and gssencmode=disable if it uses Kerberos."
)

// postgresReader reads the simple and the extended protocol. All that is executed up to a Sync is one call.
type postgresReader struct {
	started     bool
	negotiating bool // the next reply is one byte, which accepts or refuses encryption
	repeatsSync bool // the server has ignored a Sync, as it does during COPY

	session           sqlSession
	prepared, portals map[string]statement
	batch             []statement // executed, but not yet reported
	waiting           []postgresReply
}

// postgresReply is a reply whose ReadyForQuery has not come.
type postgresReply struct {
	calls            []*Call // more than one only if the client sent Flush between them
	extended, synced bool
	rows, failed     bool
	rolledBack       bool
}

func newPostgresReader() reader {
	return &postgresReader{prepared: map[string]statement{}, portals: map[string]statement{}}
}

// postgresMessage returns a step of size 0 until enough of the message has come.
func postgresMessage(data []byte, kinds string) (fields, step) {
	if strings.IndexByte(kinds, data[0]) < 0 {
		return nil, notUnderstood("PostgreSQL")
	}
	if len(data) < postgresHeader {
		return nil, step{}
	}
	const longest = 1 << 30
	length := binary.BigEndian.Uint32(data[1:])
	if length < postgresHeader-1 || length > longest {
		return nil, notUnderstood("PostgreSQL")
	}
	if message, ok := head(data, 1+int(length)); ok {
		return message[postgresHeader:], step{size: 1 + int(length)}
	}
	return nil, step{}
}

func (r *postgresReader) startup(data fields) step {
	const header = 8
	switch {
	case data[0] == tlsHandshake:
		return encrypted(postgresPlainFix)
	case data[0] != 0:
		return notUnderstood("PostgreSQL")
	case len(data) < header:
		return step{}
	}
	size, code := data.bigEndian(4), data.bigEndian(4)
	switch {
	case size < header || size > postgresLongestStartup:
		return notUnderstood("PostgreSQL")
	case code == postgresAsksForTLS, code == postgresAsksForGSS:
		r.negotiating = true
	case code>>16 == postgresVersion:
		r.started, r.waiting = true, []postgresReply{{synced: true}}
	case code != postgresCancel:
		return notUnderstood("PostgreSQL")
	}
	return step{size: int(size)}
}

func (r *postgresReader) request(data []byte) step {
	if !r.started {
		return r.startup(data)
	}
	body, next := postgresMessage(data, postgresRequests)
	if next.size == 0 {
		return next
	}
	if max(len(r.waiting), len(r.prepared), len(r.portals), len(r.batch)) >= maxTracked {
		return tooManyTracked()
	}
	name := func() string {
		text := body.terminated()
		return strings.Clone(text[:min(len(text), postgresLongestName)])
	}
	switch kind := data[0]; kind {
	case 'P': // Parse
		prepared := name()
		r.prepared[prepared] = only(readStatements(sqltext.Postgres, body.terminated()))
	case 'B': // Bind
		portal := name()
		prepared, known := r.prepared[name()]
		if !known {
			prepared = unknownStatement
		}
		r.portals[portal] = prepared
	case 'E': // Execute
		r.batch = append(r.batch, r.portals[name()])
	case 'C': // Close
		if string(body.take(1)) == "S" {
			delete(r.prepared, name())
		} else {
			delete(r.portals, name())
		}
	case 'D': // Describe
	case 'Q': // Query
		r.batch = append(r.batch, readStatements(sqltext.Postgres, body.terminated())...)
		fallthrough
	case 'S', 'H', 'F': // Sync, Flush, FunctionCall
		return r.endBatch(kind, next.size)
	default:
		return next
	}
	next.hold = true
	return next
}

func (r *postgresReader) endBatch(kind byte, size int) step {
	if kind == 'S' && r.repeatsSync {
		r.repeatsSync = false
		return step{size: size}
	}
	call := r.session.call(r.batch)
	r.batch = nil
	if len(r.waiting) == 0 || r.waiting[len(r.waiting)-1].synced {
		r.waiting = append(r.waiting, postgresReply{})
	}
	reply := &r.waiting[len(r.waiting)-1]
	reply.synced, reply.extended = kind != 'H', kind == 'S'
	if call != nil {
		reply.calls = append(reply.calls, call)
	}
	const mostFlushes = 1 << 10
	if len(reply.calls) > mostFlushes || len(reply.calls) > 1 && len(r.waiting) > maxTracked/mostFlushes {
		return tooManyTracked()
	}
	return asking(size, call)
}

func (r *postgresReader) reply(data []byte) step {
	if r.negotiating {
		r.negotiating = false
		switch data[0] {
		case 'N':
			return step{size: 1}
		case 'S':
			return encrypted(postgresPlainFix)
		case 'G':
			return unreadable("The connection uses GSSAPI encryption.", postgresPlainFix)
		}
	}
	body, next := postgresMessage(data, postgresReplies)
	if next.size == 0 || len(r.waiting) == 0 {
		return next
	}
	reply := &r.waiting[0]
	switch data[0] {
	case 'D': // DataRow
		reply.rows = true
	case 'E': // ErrorResponse
		reply.failed = true
	case 'G': // CopyInResponse
		r.repeatsSync = reply.extended
	case 'C': // CommandComplete. A client could act on it, so it waits for the end of the reply.
		tag := body.terminated()
		reply.rolledBack = tag == "ROLLBACK"
		reply.rows = reply.rows || tag == "CALL" || tag == "DO" ||
			strings.ContainsAny(tag[strings.LastIndexByte(tag, ' ')+1:], "123456789")
		next.hold = reply.synced && reply.calls != nil
	case 'Z': // ReadyForQuery
		if r.waiting = r.waiting[1:]; len(r.waiting) == 0 && r.batch == nil {
			r.session.correct(string(body) != "I")
		}
		for _, call := range reply.calls {
			failed := reply.failed || reply.rolledBack && call.Command == "COMMIT"
			next.answers = append(next.answers, answer{call, sqlResult(call, failed, reply.rows)})
		}
	}
	return next
}
