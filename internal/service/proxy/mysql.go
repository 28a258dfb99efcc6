package proxy

import (
	"encoding/binary"
	"iter"
	"regexp"
	"slices"
	"strings"
)

const (
	mysqlHeader = 4 // three bytes of length, and a sequence number

	mysqlQuery, mysqlPrepare, mysqlExecute = 0x03, 0x16, 0x17
	mysqlOK, mysqlEOF                      = 0x00, 0xfe
	mysqlInTransaction, mysqlMoreResults   = 0x01, 0x08
)

// mysqlVerb finds the first word of each statement. MySQL 8 puts two small numbers before the text.
var mysqlVerb = regexp.MustCompile(`(?is)(?:^|;)(?:[\x00- ]|/\*.*?\*/|(?:--|#)[^\n]*\n)*(?:xa\s+)?([a-z]+)`)

// ConfirmsMySQLCommit reports whether a reply chunk tells the client that a write is committed: it answers COMMIT, or
// a write under autocommit. An encrypted reply cannot be read, so it counts.
func ConfirmsMySQLCommit(chunk Chunk) bool {
	if isEncrypted(chunk.Data) {
		return true
	}
	asked := readMySQLRequest(chunk.Asked)
	wasInTransaction := false
	for result := range mysqlResults(chunk.Data, asked) {
		if result.status&mysqlInTransaction != 0 {
			if asked.onlyCommit { // COMMIT AND CHAIN
				return true
			}
			wasInTransaction = true
			continue
		}
		// The reply to COMMIT is the same as that to ROLLBACK, SET or a ping, so the request must tell them apart.
		// Where the end of the request was not kept, the end of a transaction is taken for a commit.
		unseenCommit := !asked.rollback && (wasInTransaction || asked.cut && asked.write && result.later)
		switch {
		case result.hasRows:
			if asked.returning {
				return true
			}
		case result.changedRows, asked.commit, unseenCommit:
			return true
		}
	}
	return false
}

// mysqlRequest is what the start of a request shows.
type mysqlRequest struct {
	known, query, prepare, cut          bool
	commit, onlyCommit, rollback, write bool
	several                             bool // it is a query that may have more than one answer
	returning                           bool // rows in the reply come from a write
}

func readMySQLRequest(data []byte) (request mysqlRequest) {
	request.known = len(data) > 0
	var verbs []string
	for len(data) > mysqlHeader && data[3] == 0 { // a login has other sequence numbers
		end := mysqlHeader + mysqlLength(data)
		request.cut = end > len(data)
		payload := data[mysqlHeader:min(end, len(data))]
		data = data[min(end, len(data)):]
		if len(payload) == 0 {
			break
		}
		switch payload[0] {
		case mysqlQuery, mysqlPrepare:
			request.query = request.query || payload[0] == mysqlQuery
			request.prepare = request.prepare || payload[0] == mysqlPrepare
			for _, match := range mysqlVerb.FindAllSubmatch(payload[1:], -1) {
				verbs = append(verbs, strings.ToUpper(string(match[1])))
			}
		case mysqlExecute:
			// The text was sent earlier. Of the statements with no parameter, no row and no change, COMMIT is the
			// likely one.
			const withoutParameters = 10
			request.commit = request.commit || len(payload) == withoutParameters && !request.prepare
		}
	}
	for _, verb := range verbs {
		switch verb {
		case "COMMIT":
			request.commit, request.onlyCommit = true, len(verbs) == 1 && request.query
		case "ROLLBACK":
			request.rollback = true
		case "INSERT", "REPLACE", "DELETE":
			request.write, request.returning = true, len(verbs) == 1
		case "UPDATE", "BEGIN", "START":
			request.write = true
		}
	}
	request.several = request.query &&
		(len(verbs) > 1 || request.cut && request.write || slices.Contains(verbs, "CALL"))
	return request
}

// mysqlResult is the packet that ends the answer to one statement.
type mysqlResult struct {
	status               uint16
	changedRows, hasRows bool
	later                bool // it is not the first answer to its request
}

// mysqlResults skips rows and the replies to a prepare, since both can start as an OK packet does. A chunk may begin in
// the middle of a long reply, so a packet counts only if the sequence number of the next one agrees with it.
func mysqlResults(data []byte, asked mysqlRequest) iter.Seq[mysqlResult] {
	return func(yield func(mysqlResult) bool) {
		// The server may send each answer to a query of several statements in a chunk of its own.
		atStart, prepared, columnsEnded, previous := asked.several, false, false, byte(1)
		for len(data) > mysqlHeader {
			end := mysqlHeader + mysqlLength(data)
			if end == mysqlHeader || end > len(data) {
				return
			}
			sequence, payload := data[3], data[mysqlHeader:end]
			data = data[end:]
			last := len(data) == 0 || len(data) >= mysqlHeader && data[3] == 1 // of its reply
			if !last && len(data) >= mysqlHeader && data[3] != sequence+1 {
				return
			}
			if sequence == 1 && previous != 0 { // after 0, the number has only wrapped round
				atStart, prepared = true, (asked.prepare || !asked.known) && isMySQLPrepared(payload)
			}
			previous = sequence
			const oldEOF = 5
			var result mysqlResult
			ended := false
			switch {
			case prepared:
			case atStart && payload[0] == mysqlOK:
				result, ended = readMySQLOK(payload)
			case atStart, payload[0] != mysqlEOF:
				columnsEnded = columnsEnded && !atStart
			case len(payload) != oldEOF:
				result, ended = readMySQLOK(payload)
				result.hasRows = true
			case columnsEnded:
				result, ended = mysqlResult{status: binary.LittleEndian.Uint16(payload[3:]), hasRows: true}, true
			default:
				columnsEnded = true
			}
			result.later = sequence != 1
			atStart = ended && result.status&mysqlMoreResults != 0
			if ended && (last || atStart) && !yield(result) {
				return
			}
		}
	}
}

func isMySQLPrepared(payload []byte) bool {
	const length, filler = 12, 9
	return len(payload) == length && payload[0] == mysqlOK && payload[filler] == 0
}

func readMySQLOK(payload []byte) (result mysqlResult, ok bool) {
	rest := payload[1:]
	result.changedRows = len(rest) > 0 && rest[0] != 0
	for range 2 { // the count of rows and the last id, whose first byte gives their size
		size := 1
		if len(rest) > 0 && rest[0] >= 0xfc {
			size = [...]int{3, 4, 9, 1}[rest[0]-0xfc]
		}
		rest = rest[min(size, len(rest)):]
	}
	if len(rest) < 4 { // the status and the count of warnings
		return result, false
	}
	result.status = binary.LittleEndian.Uint16(rest)
	return result, true
}

func mysqlLength(header []byte) int { return int(binary.LittleEndian.Uint32(header) & 0xffffff) }
