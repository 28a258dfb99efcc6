package proxy

import (
	"slices"
	"strings"

	"seckillctl/internal/platform/sqltext"
)

type sqlKind int

const (
	sqlHousekeeping sqlKind = iota
	sqlRead
	sqlWrite
	sqlBegin
	sqlCommit
	sqlRollback
	sqlAutocommitOn
	sqlAutocommitOff
)

// statement is what is kept of an SQL statement.
type statement struct {
	kind        sqlKind
	verb, shape string
}

// unknownStatement stands for a prepared statement whose text was not seen.
var unknownStatement = statement{sqlWrite, "EXECUTE", "EXECUTE ?"}

func readStatements(dialect sqltext.Dialect, text string) (statements []statement) {
	parts := []sqltext.Statement{{Text: text}}
	if strings.Contains(text, ";") {
		parts = dialect.Statements(text)
	}
	for _, part := range parts {
		tokens, whole := withoutValues(dialect.Tokens(part.Text))
		if start := slices.IndexFunc(tokens, func(t sqltext.Token) bool { return !t.Is("(") }); start >= 0 {
			kind, verb := classify(tokens[start:])
			statements = append(statements, statement{kind, clip(strings.ToUpper(verb)), sqlShape(tokens)})
		}
		if !whole {
			break
		}
	}
	return statements
}

// only returns the statement of a prepared text, which may be empty.
func only(statements []statement) statement { return append(statements, statement{})[0] }

func classify(tokens []sqltext.Token) (kind sqlKind, verb string) {
	has := func(words ...string) bool {
		return slices.ContainsFunc(tokens, func(t sqltext.Token) bool { return t.Is(words...) })
	}
	first := tokens[0]
	switch {
	case first.Is("BEGIN") && !has("ATOMIC"), first.Is("START", "XA") && has("TRANSACTION", "START", "BEGIN"):
		return sqlBegin, ""
	case first.Is("COMMIT", "END"), first.Is("XA") && has("COMMIT"):
		return sqlCommit, ""
	case first.Is("ROLLBACK", "ABORT") && !has("TO"), first.Is("XA") && has("ROLLBACK"):
		return sqlRollback, ""
	case first.Is("SET") && len(tokens) > 1 && tokens[1].Is("STATEMENT"): // MariaDB's SET STATEMENT ... FOR ...
		if at := slices.IndexFunc(tokens[:len(tokens)-1], func(t sqltext.Token) bool { return t.Is("FOR") }); at > 0 {
			return classify(tokens[at+1:])
		}
	case first.Kind != sqltext.Word, first.Is("SET", "SHOW", "USE", "RESET", "DISCARD", "PREPARE", "DEALLOCATE",
		"SAVEPOINT", "RELEASE", "ROLLBACK", "XA", "LISTEN", "UNLISTEN", "CLOSE", "DESCRIBE", "DESC", "EXPLAIN", "KILL"):
	case first.Is("WITH"):
		for i, token := range tokens {
			if token.Is("INSERT", "UPDATE", "DELETE", "MERGE") && tokens[i-1].Is("(", ")") {
				return sqlWrite, token.Text
			}
		}
		return sqlRead, "SELECT"
	case first.Is("SELECT") && !selectsData(tokens):
	case first.Is("SELECT", "TABLE", "VALUES", "FETCH", "DECLARE", "LOCK", "UNLOCK"), first.Is("COPY") && has("STDOUT"):
		return sqlRead, first.Text
	default:
		return sqlWrite, first.Text
	}
	return sqlHousekeeping, ""
}

// selectsData is false for what drivers and pools ask: constants, settings and the catalog.
func selectsData(tokens []sqltext.Token) bool {
	for i := 1; i < len(tokens); i++ {
		last, token := tokens[i-1], tokens[i]
		switch {
		case last.Is("FROM"):
			return !token.Is("DUAL", "pg_catalog", "pg_type", "information_schema")
		case token.Is("(") && last.IsName() && !last.Is("SELECT", "version", "database", "user", "now", "connection_id",
			"current_schema", "current_database", "current_setting", "set_config", "pg_backend_pid",
			"pg_is_in_recovery"):
			return true
		case last.Is("@") && token.IsName() && !back(tokens[:i], 2).Is("@"): // what a procedure has returned
			return true
		}
	}
	return false
}

// sqlSession follows the transactions of a connection. The statements show what the server will do, and its replies
// correct that.
type sqlSession struct {
	open, manual bool // a transaction is open; autocommit is off
	beginCommits bool // as it does in MySQL
	transaction  transaction
}

// call returns the one call that stands for statements that share a reply: the first of those that do the most.
// It is nil if they are all housekeeping.
func (s *sqlSession) call(statements []statement) (main *Call) {
	rank := func(call *Call) int { return slices.Index([]Effect{Reads, Writes, RollsBack, Commits}, call.Effect) }
	for _, statement := range statements {
		if call := s.run(statement); call != nil && (main == nil || rank(call) > rank(main)) {
			main = call
		}
	}
	return main
}

func (s *sqlSession) run(next statement) (call *Call) {
	switch next.kind {
	case sqlRead, sqlWrite:
		call = &Call{Command: next.verb, Shape: next.shape, Form: Asked, Effect: Reads}
		if s.open = s.open || s.manual; s.open {
			s.transaction.add(next.shape, next.kind == sqlWrite)
		}
		if next.kind == sqlWrite && s.open {
			call.Effect = Writes
		} else if next.kind == sqlWrite {
			call.Effect = Commits
		}
	case sqlBegin:
		if s.beginCommits && s.transaction.wrote {
			call = s.end(Commits, "COMMIT")
		}
		s.open = true
	case sqlCommit:
		call = s.end(Commits, "COMMIT")
	case sqlRollback:
		call = s.end(RollsBack, "ROLLBACK")
	case sqlAutocommitOn:
		if s.manual && s.open {
			call = s.end(Commits, "COMMIT")
		}
		s.manual = false
	case sqlAutocommitOff:
		s.manual = true
	}
	return call
}

func (s *sqlSession) end(effect Effect, command string) *Call {
	s.open = false
	return &Call{Command: command, Shape: command, Within: s.transaction.end(), Form: Asked, Effect: effect}
}

// correct takes the server's word. It must be that of the reply to the latest request.
func (s *sqlSession) correct(open bool) {
	if s.open = open; !open {
		s.transaction.end()
	}
}

// sqlResult is the result of a call that failed or not, and that found or changed rows or not.
func sqlResult(call *Call, failed, rows bool) Result {
	countsRows := call != nil && call.Command != "COMMIT" && call.Command != "ROLLBACK"
	return Result{Failed: failed, Empty: countsRows && !failed && !rows}
}
