package guard

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/sony/gobreaker/v2"

	"seckillctl/server/internal/limit/breaker"
	"seckillctl/server/internal/pool"
)

// A link is its expiry, a nonce and a signature, in base64.
const (
	expiryBytes    = 8
	nonceBytes     = 12
	signatureBytes = 16
	signedBytes    = expiryBytes + nonceBytes
	linkBytes      = signedBytes + signatureBytes
)

// clockSkew keeps a link marked as spent while an instance with a slow clock would still take it.
const clockSkew = time.Minute

type links struct {
	key     [sha256.Size]byte
	ttl     time.Duration
	client  redis.UniversalClient
	breaker *gobreaker.CircuitBreaker[bool]
}

func newLinks(secret string, ttl time.Duration, client redis.UniversalClient) *links {
	// Links have their own key, so that no link is a valid token. The key is not an HMAC under the secret, because that
	// would be the token of some buyer.
	key := sha256.Sum256([]byte("seckill link\x00" + secret))
	return &links{key, ttl, client, breaker.New[bool]("links", pool.ErrExhausted)}
}

// NewLink makes a URL-safe link for one buy. It stores nothing, and does not check that the sale is open.
func (g *Gate) NewLink(sale int64, buyer string) string {
	link := make([]byte, signedBytes, linkBytes)
	binary.BigEndian.PutUint64(link, uint64(time.Now().Add(g.links.ttl).UnixMilli()))
	rand.Read(link[expiryBytes:])
	return base64.RawURLEncoding.EncodeToString(append(link, g.links.sign(link, sale, buyer)...))
}

// SpendLink returns nil the first time that any instance is shown a good link, and always if links are off.
func (g *Gate) SpendLink(ctx context.Context, sale int64, buyer string, link []byte) *Refusal {
	if !g.config.Links {
		return nil
	}
	signed, ok := g.links.verify(link, sale, buyer)
	if !ok {
		return badLink.refuse()
	}
	left := time.Until(time.UnixMilli(int64(binary.BigEndian.Uint64(signed))))
	if left <= 0 {
		return expiredLink.refuse()
	}
	switch first, err := g.links.markSpent(ctx, signed[expiryBytes:], left); {
	case err != nil:
		return uncheckedLink.refuse()
	case !first:
		return spentLink.refuse()
	}
	return nil
}

func (l *links) sign(signed []byte, sale int64, buyer string) []byte {
	mac := hmac.New(sha256.New, l.key[:])
	mac.Write(signed)
	mac.Write(binary.BigEndian.AppendUint64(nil, uint64(sale)))
	mac.Write([]byte(buyer)) // last, as the only part whose length varies
	return mac.Sum(nil)[:signatureBytes]
}

func (l *links) verify(link []byte, sale int64, buyer string) (signed []byte, ok bool) {
	if len(link) != base64.RawURLEncoding.EncodedLen(linkBytes) {
		return nil, false
	}
	raw, err := base64.RawURLEncoding.AppendDecode(nil, link)
	if err != nil || len(raw) != linkBytes {
		return nil, false
	}
	return raw[:signedBytes], hmac.Equal(raw[signedBytes:], l.sign(raw[:signedBytes], sale, buyer))
}

func (l *links) markSpent(ctx context.Context, nonce []byte, left time.Duration) (first bool, err error) {
	return l.breaker.Execute(func() (bool, error) {
		return l.client.SetNX(ctx, "seckill:link:"+hex.EncodeToString(nonce), "", left+clockSkew).Result()
	})
}
