package ledger

import (
	"strings"
	"unicode/utf8"
)

// maxKey is the width of the keys in MySQL's tables.
const maxKey = 255

// isKey reports whether every database can store the text as an id. PostgreSQL takes only UTF-8, and no NUL.
func isKey(text string) bool {
	return len(text) <= maxKey && utf8.ValidString(text) && !strings.ContainsRune(text, 0)
}
