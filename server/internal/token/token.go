// Package token signs and checks the tokens that say who a buyer is.
package token

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"hash"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const (
	signatureBytes = 16
	maxBuyer       = 64
)

// Signer makes tokens of the form BUYER.SIGNATURE. It is safe for concurrent use.
type Signer struct {
	macs sync.Pool
}

type scratch struct {
	mac          hash.Hash
	sum, encoded []byte
}

// NewSigner signs with secret.
func NewSigner(secret string) *Signer {
	return &Signer{macs: sync.Pool{New: func() any { return &scratch{mac: hmac.New(sha256.New, []byte(secret))} }}}
}

// Sign returns the token of a buyer.
func (s *Signer) Sign(buyer string) string {
	work := s.macs.Get().(*scratch)
	defer s.macs.Put(work)
	return buyer + "." + string(work.signature([]byte(buyer)))
}

// Buyer returns the buyer whom a token was signed for.
func (s *Signer) Buyer(token []byte) (string, bool) {
	dot := bytes.LastIndexByte(token, '.')
	if dot < 1 {
		return "", false
	}
	work := s.macs.Get().(*scratch)
	defer s.macs.Put(work)
	if !hmac.Equal(token[dot+1:], work.signature(token[:dot])) {
		return "", false
	}
	buyer := string(token[:dot])
	return buyer, IsBuyer(buyer)
}

// IsBuyer reports whether an id means the same in Redis, in JSON and in every ledger.
func IsBuyer(id string) bool {
	return id != "" && len(id) <= maxBuyer && utf8.ValidString(id) && !strings.ContainsFunc(id, unicode.IsControl)
}

func (w *scratch) signature(buyer []byte) []byte {
	w.mac.Reset()
	w.mac.Write(buyer)
	w.sum = w.mac.Sum(w.sum[:0])
	w.encoded = base64.RawURLEncoding.AppendEncode(w.encoded[:0], w.sum[:signatureBytes])
	return w.encoded
}
