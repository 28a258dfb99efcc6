package target

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

const (
	shortestSecret = 4 // masking anything shorter would garble every text, and give the value away
	excerptLength  = 200
	mask           = "***"
)

var secretName = regexp.MustCompile(`(?i)auth|cookie|token|secret|passw|pwd|pass$|key|session|signature|credential`)

// secretField finds a credential that only its name in a reply gives away, such as a renewed token.
var secretField = regexp.MustCompile(`(?i)("[^"]*(?:token|secret|passw|session|authorization|cookie)[^"]*"\s*:\s*")[^"]+`)

func looksSecret(name string) bool { return secretName.MatchString(name) }

// Secrets is the set of tokens and passwords that must reach no log or report. It is safe for concurrent use.
type Secrets struct {
	mu      sync.RWMutex
	values  map[string]struct{}
	lengths []int // longest first, so that a secret inside another leaves nothing over
}

// Add remembers a secret, and the forms in which a service may echo it.
func (s *Secrets) Add(secret string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, form := range spellings(secret) {
		s.add(form)
	}
	if at := strings.LastIndexByte(secret, ' '); at >= 0 { // without a scheme such as "Bearer"
		for _, form := range spellings(secret[at+1:]) {
			s.add(form)
		}
	}
}

// spellings are the forms of a secret in a request, and in a reply that echoes it.
func spellings(secret string) []string {
	if !strings.ContainsFunc(secret, mayBeEscaped) {
		return []string{secret}
	}
	raw := []byte(secret)
	inJSON := string(inJSONString(nil, raw))
	return []string{
		secret, string(inQuery(nil, raw)), string(inPath(nil, raw)), string(inHeader(nil, raw)), string(inXML(nil, raw)),
		strings.Trim(secret, `"`), // a quoted cookie, as the service reads it
		inJSON, strings.ReplaceAll(inJSON, "/", `\/`), htmlSafeJSON.Replace(inJSON),
	}
}

// htmlSafeJSON is how Java's Gson writes a string, and so the padding of a Base64 token.
var htmlSafeJSON = strings.NewReplacer("=", `\u003d`, "&", `\u0026`, "<", `\u003c`, ">", `\u003e`, "'", `\u0027`)

func mayBeEscaped(r rune) bool {
	return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
}

func (s *Secrets) add(secret string) {
	if len(secret) < shortestSecret {
		return
	}
	if s.values == nil {
		s.values = map[string]struct{}{}
	}
	s.values[secret] = struct{}{}
	if at, known := slices.BinarySearchFunc(s.lengths, len(secret), func(a, b int) int { return b - a }); !known {
		s.lengths = slices.Insert(s.lengths, at, len(secret))
	}
}

// Mask hides every secret in text.
func (s *Secrets) Mask(text string) string { return s.maskUpTo(text, len(text)) }

// Excerpt is the start of a reply, on one line, without secrets or the values that vars captured for one purchase.
func (s *Secrets) Excerpt(body []byte, vars *Vars) string {
	text := view(body)
	if vars != nil {
		text = vars.maskFleeting(text)
	}
	text = secretField.ReplaceAllString(s.maskUpTo(text, excerptLength), "${1}"+mask)
	return strings.Join(strings.Fields(strings.ToValidUTF8(text, "")), " ")
}

// maskUpTo looks past the limit for the end of a secret, so that the cut leaves no part of one.
func (s *Secrets) maskUpTo(text string, limit int) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var masked strings.Builder
	for at := 0; at < min(len(text), limit); {
		if length := s.lengthAt(text[at:]); length > 0 {
			masked.WriteString(mask)
			at += length
		} else {
			masked.WriteByte(text[at])
			at++
		}
	}
	return masked.String()
}

func (s *Secrets) lengthAt(text string) int {
	for _, length := range s.lengths {
		if length <= len(text) {
			if _, found := s.values[text[:length]]; found {
				return length
			}
		}
	}
	return 0
}
