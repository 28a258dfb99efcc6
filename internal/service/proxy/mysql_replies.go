package proxy

const (
	mysqlError, mysqlWantsFile                         = 0xff, 0xfb
	mysqlAutocommit, mysqlHasCursor, mysqlPlainStrings = 0x02, 0x40, 0x200
	mysqlProgress, mysqlDeadlock                       = 0xffff, 1213 // error codes
)

// mysqlState says what the next packet of a reply is.
type mysqlState int

const (
	mysqlInResult mysqlState = iota // an OK, or the start of rows
	mysqlInColumnsEnd
	mysqlInRows
	mysqlInLogin
	mysqlInSimple
	mysqlInPrepare
	mysqlAtEnd // none follows those that are skipped
)

// mysqlReply is a reply that has not ended.
type mysqlReply struct {
	call     *Call // nil for housekeeping
	prepares statement
	state    mysqlState
	skip     uint64 // packets that describe columns or parameters
	rows     bool
	failed   bool
}

func (r *mysqlReader) reply(data []byte) step {
	const version = 10
	if !r.greeted && len(data) > mysqlHeader && (data[3] != 0 || data[4] != version && data[4] != mysqlError) {
		return notUnderstood("MySQL")
	}
	payload, size := mysqlPacket(data)
	if size == 0 {
		return step{}
	}
	continued := r.replyContinues
	r.replyContinues = size == mysqlHeader+mysqlFullPacket
	switch {
	case continued:
		return step{size: size}
	case len(payload) == 0:
		return notUnderstood("MySQL")
	case len(r.waiting) == 0 && payload[0] == mysqlError: // the server is about to close the connection
		return step{size: size}
	case !r.greeted:
		r.greet(payload)
		return step{size: size}
	case len(r.waiting) == 0:
		return notUnderstood("MySQL")
	}
	reply := &r.waiting[0]
	if r.advance(reply, payload); reply.state != mysqlAtEnd || reply.skip > 0 {
		return step{size: size}
	}
	r.waiting = r.waiting[1:]
	return answering(size, reply.call, sqlResult(reply.call, reply.failed, reply.rows))
}

func (r *mysqlReader) greet(payload fields) {
	payload.terminated()    // the versions
	payload.take(4 + 8 + 1) // the connection's id, a salt and a filler
	r.greeted, r.capabilities = true, payload.littleEndian(2)
	payload.take(1 + 2) // the character set and the status
	r.capabilities |= payload.littleEndian(2) << 16
	payload.take(1 + 6) // the salt's length and a filler
	if r.capabilities&mysqlNotMariaDB == 0 {
		r.capabilities |= payload.littleEndian(4) << 32
	}
}

// advance reads one packet of a reply.
func (r *mysqlReader) advance(reply *mysqlReply, payload fields) {
	first, rest := payload[0], payload[1:]
	switch {
	case first == mysqlError:
		code := rest.littleEndian(2)
		if code == mysqlProgress {
			return
		}
		reply.state, reply.skip, reply.failed = mysqlAtEnd, 0, true
		if code == mysqlDeadlock && len(r.waiting) == 1 { // the server has rolled back
			r.session.correct(false)
		}
	case reply.skip > 0:
		reply.skip--
	case reply.state == mysqlInSimple:
		reply.state = mysqlAtEnd
	case reply.state == mysqlInPrepare:
		r.prepared[rest.littleEndian(4)], reply.state = reply.prepares, mysqlAtEnd
		counts := [...]uint64{rest.littleEndian(2), rest.littleEndian(2)} // of columns and of parameters
		rest.take(1 + 2)                                                  // a filler and the warnings
		omitted := r.capabilities&mysqlOptionalMetadata != 0 && len(rest) > 0 && rest[0] == 0
		for _, count := range counts {
			if count > 0 && r.capabilities&mysqlNoEOF == 0 {
				count++
			}
			if !omitted {
				reply.skip += count
			}
		}
	case reply.state == mysqlInColumnsEnd:
		reply.state = mysqlInRows
		if status := r.eofStatus(rest); status&mysqlHasCursor != 0 { // the rows are fetched later
			r.endResult(reply, status)
		}
	case reply.state == mysqlInRows && first == mysqlEOF && !r.replyContinues:
		r.endResult(reply, r.eofStatus(rest))
	case reply.state == mysqlInRows:
		reply.rows = true
	case first == mysqlOK:
		reply.rows = rest.varying() > 0 || reply.rows
		rest.varying() // the last id
		r.endResult(reply, rest.littleEndian(2))
	case reply.state == mysqlInLogin:
	case first == mysqlWantsFile:
		r.uploading = true
	default:
		reply.state, reply.skip = mysqlInColumnsEnd, payload.varying()
		if r.capabilities&(mysqlOptionalMetadata|mysqlCachedMetadata) != 0 && len(payload) > 0 && payload[0] == 0 {
			reply.skip = 0
		}
		if r.capabilities&mysqlNoEOF != 0 {
			reply.state = mysqlInRows
		}
	}
}

func (r *mysqlReader) eofStatus(rest fields) uint64 {
	if r.capabilities&mysqlNoEOF != 0 { // it has the fields of an OK
		rest.varying()
		rest.varying()
	} else {
		rest.take(2) // the warnings
	}
	return rest.littleEndian(2)
}

func (r *mysqlReader) endResult(reply *mysqlReply, status uint64) {
	reply.rows = reply.rows || status&mysqlHasCursor != 0
	if status&mysqlMoreResults != 0 {
		reply.state = mysqlInResult
		return
	}
	reply.state = mysqlAtEnd
	if len(r.waiting) == 1 {
		r.session.manual, r.plainStrings = status&mysqlAutocommit == 0, status&mysqlPlainStrings != 0
		r.session.correct(status&mysqlInTransaction != 0)
	}
}
