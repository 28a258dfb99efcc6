// Package secrets keeps tokens and passwords out of every message, log and report.
package secrets

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"seckillctl/internal/service/internal/nocopy"
)

const (
	shortestSecret = 4 // masking anything shorter would garble every text, and give the value away
	excerptLength  = 200
	mask           = "***"

	// ShortestToken keeps a port or an id from being taken for a secret only because of where it stands.
	ShortestToken = 8
)

var secretName = regexp.MustCompile(`(?i)auth|cookie|token|secret|passw|pwd|pass$|key|session|signature|credential`)

// secretField finds a credential that only its name in a reply gives away, such as a renewed token.
var secretField = regexp.MustCompile(
	`(?i)("[^"]*(?:token|secret|passw|session|authorization|cookie)[^"]*"\s*:\s*")[^"]+`)

// IsSecretName reports whether the name of a field, a column or a variable says that its value is a credential.
func IsSecretName(name string) bool { return secretName.MatchString(name) }

// Set is the set of tokens and passwords that must reach no log or report. It is safe for concurrent use.
type Set struct {
	mu       sync.RWMutex
	values   map[string]struct{}
	lengths  []int // longest first, so that a secret inside another leaves nothing over
	included []*Set
}

// Include makes s hide the secrets of another set too, without copying them. The other set must not change any more.
func (s *Set) Include(other *Set) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.included = append(s.included, other)
}

// Add remembers a secret, and the forms in which a service may echo it.
func (s *Set) Add(secret string) {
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

func (s *Set) add(secret string) {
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
func (s *Set) Mask(text string) string { return s.maskUpTo(text, len(text)) }

// OneTime is the secrets of one purchase, such as a link or a payment token. They are too many to keep in a Set.
type OneTime [][]byte

// Mask hides them in text.
func (o OneTime) Mask(text string) string {
	for _, value := range o {
		if len(value) < shortestSecret {
			continue
		}
		for _, form := range spellings(string(value)) {
			if len(form) >= shortestSecret {
				text = strings.ReplaceAll(text, form, mask)
			}
		}
	}
	return text
}

// Excerpt is the start of a reply, on one line, and without secrets.
func (s *Set) Excerpt(body []byte, oneTime OneTime) string {
	text := s.maskUpTo(oneTime.Mask(nocopy.String(body)), excerptLength)
	text = secretField.ReplaceAllString(text, "${1}"+mask)
	return strings.Join(strings.Fields(strings.ToValidUTF8(text, "")), " ")
}

// maskUpTo looks past the limit for the end of a secret, so that the cut leaves no part of one.
func (s *Set) maskUpTo(text string, limit int) string {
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

// lengthAt is the length of the longest secret with which text starts, or 0.
func (s *Set) lengthAt(text string) (longest int) {
	for _, other := range s.included {
		longest = max(longest, other.lengthAt(text))
	}
	for _, length := range s.lengths {
		if length <= len(text) {
			if _, found := s.values[text[:length]]; found {
				return max(longest, length)
			}
		}
	}
	return longest
}
