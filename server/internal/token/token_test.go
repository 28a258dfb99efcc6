package token

import (
	"strings"
	"sync"
	"testing"
)

func TestATokenNamesItsBuyer(t *testing.T) {
	signer := NewSigner("secret")
	var signing sync.WaitGroup
	for _, buyer := range []string{"1", "ann.lee@example.com", "买家", strings.Repeat("x", maxBuyer)} {
		signing.Go(func() {
			if got, ok := signer.Buyer([]byte(signer.Sign(buyer))); !ok || got != buyer {
				t.Errorf("the token of %q gave %q, %t", buyer, got, ok)
			}
		})
	}
	signing.Wait()
}

func TestOtherTokensAreRefused(t *testing.T) {
	signer := NewSigner("secret")
	good := signer.Sign("ann")
	for name, token := range map[string]string{
		"empty":          "",
		"unsigned":       "ann",
		"no signature":   "ann.",
		"another buyer":  "bob" + strings.TrimPrefix(good, "ann"),
		"cut short":      good[:len(good)-1],
		"extended":       good + "A",
		"another secret": NewSigner("other").Sign("ann"),
		"not UTF-8":      signer.Sign("\xff"),
		"a control code": signer.Sign("ann\x00"),
		"no buyer":       signer.Sign(""),
		"buyer too long": signer.Sign(strings.Repeat("x", maxBuyer+1)),
	} {
		if buyer, ok := signer.Buyer([]byte(token)); ok {
			t.Errorf("%s: accepted as %q", name, buyer)
		}
	}
}
