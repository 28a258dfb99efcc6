package target

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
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
	s.add(secret)
	s.add(url.QueryEscape(secret))
	s.add(url.PathEscape(secret))
	s.add(strings.ReplaceAll(secret, "/", `\/`))
	s.add(secret[strings.LastIndexByte(secret, ' ')+1:]) // without a scheme such as "Bearer"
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
