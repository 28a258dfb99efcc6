package proxy

import (
	"regexp"
	"strings"

	"seckillctl/internal/platform/sqltext"
)

// The capabilities. Those of MariaDB are the upper 32 bits.
const (
	mysqlNotMariaDB, mysqlCompress, mysqlProtocol41, mysqlTLS = 1, 1 << 5, 1 << 9, 1 << 11
	mysqlNoEOF, mysqlOptionalMetadata, mysqlZstd              = 1 << 24, 1 << 25, 1 << 26
	mysqlAttributes, mysqlCachedMetadata                      = 1 << 27, 1 << 36
)

const (
	mysqlQuit, mysqlFieldList, mysqlChangeUser, mysqlLongData = 0x01, 0x04, 0x11, 0x18
	mysqlClose, mysqlFetch, mysqlReset, mysqlBulkExecute      = 0x19, 0x1c, 0x1f, 0xfa
	// mysqlSimpleCommands have a reply of one packet: USE, refresh, statistics, kill, debug, ping, the reset of a
	// statement, and an option.
	mysqlSimpleCommands = "\x02\x07\x09\x0c\x0d\x0e\x1a\x1b"

	mysqlFullPacket   = 1<<24 - 1 // another packet continues it
	mysqlLastPrepared = 1<<32 - 1 // MariaDB's id for a statement whose own id has not come yet
)

var mysqlSetsAutocommit = regexp.MustCompile(`(?i)(?:\bset|,)\s*(?:session\s+|local\s+|@@(?:session\.|local\.)?)?` +
	`autocommit\s*:?=\s*['"]?(?:(1|on|true)|0|off|false)\b`)

// mysqlReader reads the protocol of MySQL and MariaDB.
type mysqlReader struct {
	greeted, introduced bool   // the server and the client have sent their first packets
	capabilities        uint64 // those that both sides have
	plainStrings        bool   // a backslash does not escape

	requestContinues, replyContinues bool
	uploading                        bool // the client sends a file for LOAD DATA LOCAL

	session  sqlSession
	prepared map[uint64]statement
	waiting  []mysqlReply
}

func newMySQLReader() reader {
	return &mysqlReader{session: sqlSession{beginCommits: true}, prepared: map[uint64]statement{}}
}

// mysqlPacket returns a size of 0 until enough of the packet has come.
func mysqlPacket(data []byte) (payload fields, size int) {
	if len(data) < mysqlHeader {
		return nil, 0
	}
	size = mysqlHeader + mysqlLength(data)
	if packet, ok := head(data, size); ok {
		return packet[mysqlHeader:], size
	}
	return nil, 0
}

func (r *mysqlReader) request(data []byte) step {
	if !r.greeted || !r.introduced && len(data) >= mysqlHeader && data[3] != 1 {
		return notUnderstood("MySQL")
	}
	payload, size := mysqlPacket(data)
	if size == 0 {
		return step{}
	}
	continued := r.requestContinues
	r.requestContinues = size == mysqlHeader+mysqlFullPacket
	switch {
	case !r.introduced:
		return r.introduce(payload, size)
	case r.uploading:
		r.uploading = len(payload) > 0 || continued
	case continued, data[3] != 0: // the rest of a command, or of a login
	case len(r.waiting) >= maxTracked, len(r.prepared) >= maxTracked:
		return tooManyTracked()
	default:
		return r.command(payload, size)
	}
	return step{size: size}
}

func (r *mysqlReader) introduce(payload fields, size int) step {
	wanted := payload.littleEndian(4)
	payload.take(4 + 1 + 19) // the largest packet, the character set, and a filler
	r.capabilities &= wanted | payload.littleEndian(4)<<32
	switch {
	case wanted&mysqlProtocol41 == 0:
		return notUnderstood("MySQL")
	case wanted&mysqlTLS != 0:
		return encrypted("Turn off TLS in the client: sslMode=DISABLED and allowPublicKeyRetrieval=true for " +
			"Connector/J, tls=false for Go, ssl_disabled=True for Python.")
	case r.capabilities&(mysqlCompress|mysqlZstd) != 0:
		return unreadable("The connection is compressed.",
			"Turn off compression in the client: useCompression=false for Connector/J, compress=false for others.")
	}
	r.introduced, r.waiting = true, []mysqlReply{{state: mysqlInLogin}}
	return step{size: size}
}

func (r *mysqlReader) command(payload fields, size int) step {
	var reply mysqlReply
	switch command := byte(payload.littleEndian(1)); command {
	case mysqlQuery:
		if r.capabilities&mysqlAttributes != 0 {
			skipMySQLAttributes(&payload)
		}
		reply.call = r.session.call(r.statements(string(payload)))
	case mysqlPrepare:
		reply.state, reply.prepares = mysqlInPrepare, only(r.statements(string(payload)))
		r.prepared[mysqlLastPrepared] = reply.prepares
	case mysqlExecute, mysqlBulkExecute:
		prepared, known := r.prepared[payload.littleEndian(4)]
		if !known {
			prepared = unknownStatement
		}
		reply.call = r.session.run(prepared)
	case mysqlClose:
		delete(r.prepared, payload.littleEndian(4))
		return step{size: size}
	case mysqlQuit, mysqlLongData:
		return step{size: size}
	case mysqlFetch, mysqlFieldList:
		reply.state = mysqlInRows
	case mysqlChangeUser, mysqlReset:
		reply.state = mysqlInLogin
		clear(r.prepared)
		r.session.correct(false)
	default:
		if strings.IndexByte(mysqlSimpleCommands, command) < 0 {
			return notUnderstood("MySQL")
		}
		reply.state = mysqlInSimple
	}
	r.waiting = append(r.waiting, reply)
	return asking(size, reply.call)
}

func (r *mysqlReader) statements(text string) []statement {
	if r.plainStrings {
		text = strings.ReplaceAll(text, `\`, " ")
	}
	statements := readStatements(sqltext.MySQL, text)
	for i, s := range statements { // the shape has lost the value, so it is looked up in the text
		if s.kind != sqlHousekeeping || !strings.Contains(strings.ToLower(s.shape), "autocommit") {
			continue
		}
		if found := mysqlSetsAutocommit.FindStringSubmatchIndex(text); found != nil {
			statements[i].kind, text = sqlAutocommitOff, text[found[1]:]
			if found[2] >= 0 {
				statements[i].kind = sqlAutocommitOn
			}
		}
	}
	return statements
}

// mysqlValueSizes has the types whose values do not start with their length.
var mysqlValueSizes = map[uint64]uint64{1: 1, 2: 2, 3: 4, 4: 4, 5: 8, 6: 0, 8: 8, 9: 4, 13: 2}

// skipMySQLAttributes skips the named values that MySQL 8 puts before the text of a query.
func skipMySQLAttributes(payload *fields) {
	count := min(payload.varying(), uint64(len(*payload)))
	payload.varying() // the number of sets, which is 1
	if count == 0 {
		return
	}
	nulls := payload.take((count + 7) / 8)
	payload.take(1)
	var types []uint64
	for i := range count {
		if kind := payload.littleEndian(2) & 0xff; i/8 < uint64(len(nulls)) && nulls[i/8]>>(i%8)&1 == 0 {
			types = append(types, kind)
		}
		payload.take(payload.varying()) // the name
	}
	for _, kind := range types {
		size, fixed := mysqlValueSizes[kind]
		if !fixed {
			size = payload.varying()
		}
		payload.take(size)
	}
}
