package proxy

import (
	"bytes"
	"encoding/binary"
	"regexp"
)

// A message is a type, a length that counts itself, and a body.
const postgresHeader = 5

var (
	// A write that changed no row has nothing to commit. A procedure's tag does not say, so it counts.
	postgresWrite = regexp.MustCompile(`^((INSERT \d+|UPDATE|DELETE|MERGE) [1-9]\d*|CALL)\x00$`)
	// postgresEnd finds the last two messages of a reply whose start was in an earlier chunk.
	postgresEnd = regexp.MustCompile(`C\x00\x00\x00[\x05-\x30][A-Z][A-Z0-9 ]+\x00Z\x00\x00\x00\x05[ITE]$`)
)

// ConfirmsPostgresCommit reports whether a reply chunk tells the client that a write is committed: it answers COMMIT,
// or a write outside a transaction. An encrypted reply cannot be read, so it counts. A SELECT that calls a function
// that writes looks like any other SELECT, and does not count.
func ConfirmsPostgresCommit(chunk Chunk) bool {
	if isEncrypted(chunk.Data) || holdsPostgresCommit(chunk.Data) {
		return true
	}
	const longestEnd = 64
	return holdsPostgresCommit(postgresEnd.Find(chunk.Data[max(len(chunk.Data)-longestEnd, 0):]))
}

func holdsPostgresCommit(data []byte) bool {
	wrote := false
	for len(data) >= postgresHeader {
		end := 1 + int64(binary.BigEndian.Uint32(data[1:]))
		if end < postgresHeader || end > int64(len(data)) {
			break
		}
		kind, body := data[0], data[postgresHeader:end]
		data = data[end:]
		switch kind {
		case 'C': // CommandComplete. The COMMIT of a failed transaction has the tag ROLLBACK.
			if bytes.HasPrefix(body, []byte("COMMIT")) {
				return true
			}
			wrote = postgresWrite.Match(body) || wrote && string(body) != "ROLLBACK\x00"
		case 'E': // ErrorResponse
			wrote = false
		case 'Z': // ReadyForQuery
			if wrote && string(body) == "I" {
				return true
			}
			wrote = false
		}
	}
	return false
}
