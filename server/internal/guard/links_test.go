package guard

import (
	"encoding/base64"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/testbed"
	"seckillctl/server/internal/token"
)

func withLinks(client redis.UniversalClient, secret string) *Gate {
	config := settings.Default().Guards
	config.Links = true
	return New(config, client, secret)
}

func spend(t *testing.T, gate *Gate, link string) string {
	return verdict(gate.SpendLink(t.Context(), 1, "ann", []byte(link)))
}

func TestALinkIsSpentOnceAcrossInstances(t *testing.T) {
	store := testbed.StartRedis(t)
	gates := []*Gate{withLinks(store, secret), withLinks(store, secret)}
	link := gates[0].NewLink(1, "ann")
	testbed.Equal(t, "escaped link", url.QueryEscape(link), link)
	var spent atomic.Int64
	var clicks sync.WaitGroup
	for i := range 20 {
		clicks.Go(func() {
			if spend(t, gates[i%2], link) == admitted {
				spent.Add(1)
			}
		})
	}
	clicks.Wait()
	testbed.Equal(t, "times spent", spent.Load(), 1)
	testbed.Equal(t, "once more", spend(t, gates[1], link), "403 link-spent")
	mark := store.Keys(t.Context(), "seckill:*").Val()[0]
	testbed.Equal(t, "the mark outlasts the link", store.TTL(t.Context(), mark).Val() > gates[0].links.ttl, true)
	testbed.Equal(t, "a new link", spend(t, gates[1], gates[0].NewLink(1, "ann")), admitted)
}

func TestBadLinksAreRefusedWithoutRedis(t *testing.T) {
	gate := withLinks(nil, secret)
	good := gate.NewLink(1, "ann")
	bad := []string{
		"", good[1:], good + "A", good + "\n", strings.Repeat("\n", len(good)), strings.Repeat("!", len(good)),
		gate.NewLink(2, "ann"), gate.NewLink(1, "bob"), withLinks(nil, "another").NewLink(1, "ann"),
	}
	for i := range good {
		changed := "A"
		if good[i] == 'A' {
			changed = "B"
		}
		bad = append(bad, good[:i]+changed+good[i+1:])
	}
	for _, link := range bad {
		testbed.Equal(t, link, spend(t, gate, link), "403 link-invalid")
	}
}

func TestLinksAndTokensDoNotSignTheSameText(t *testing.T) {
	signed, signer := make([]byte, signedBytes), token.NewSigner(secret)
	text := string(signed) + "\x00\x00\x00\x00\x00\x00\x00\x01" + "ann"
	signature := base64.RawURLEncoding.EncodeToString(withLinks(nil, secret).links.sign(signed, 1, "ann"))
	_, ok := signer.Buyer([]byte(text + "." + signature))
	testbed.Equal(t, "a link's signature passes as a token's", ok, false)
}

func TestALinkExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := withLinks(nil, secret)
		link := gate.NewLink(1, "ann")
		time.Sleep(gate.links.ttl)
		testbed.Equal(t, "verdict", spend(t, gate, link), "403 link-expired")
	})
}

func TestALinkIsRefusedWhileRedisIsDown(t *testing.T) {
	store := testbed.StartRedis(t)
	gate := withLinks(store, secret)
	link := gate.NewLink(1, "ann")
	store.Kill()
	for range 10 {
		testbed.Equal(t, "verdict", spend(t, gate, link), "503 link-unchecked")
	}
	store.Start()
	testbed.Await(t, "the link to work", func() bool { return spend(t, gate, link) == admitted })
}

func TestNoLinkIsNeededWhenLinksAreOff(t *testing.T) {
	testbed.Equal(t, "verdict", spend(t, New(settings.Default().Guards, nil, secret), ""), admitted)
}
