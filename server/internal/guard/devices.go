package guard

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/redis/go-redis/v9"
	"github.com/sony/gobreaker/v2"

	"seckillctl/server/internal/limit/breaker"
)

// deviceLasts is how long a device is remembered after its last new account.
const deviceLasts = time.Hour

//go:embed enrol.lua
var enrolLua string

var enrolScript = redis.NewScript(enrolLua)

// deviceID is a hash, since the client chooses the length of what it sends.
type deviceID [16]byte

// standing is what memory alone can say of an account on a device.
type standing int

const (
	unseen standing = iota
	allowed
	surplus
)

// devices lets the first few accounts use each device. Redis holds the lists, and memory what has been learnt of them.
type devices struct {
	most    int
	client  redis.UniversalClient
	breaker *gobreaker.CircuitBreaker[enrolment]

	mu    sync.Mutex
	known *simplelru.LRU[deviceID, *device]
}

type device struct {
	confirmed   []string // by Redis
	provisional []string // let in while Redis failed; it has the last word when it is back
	until       time.Time
}

// enrolment is the answer of enrol.lua.
type enrolment struct {
	accounts []string
	lasts    time.Duration
}

func newDevices(most, remember int, client redis.UniversalClient) *devices {
	known, _ := simplelru.NewLRU[deviceID, *device](remember, nil) // fails only on a size that validation refuses
	return &devices{most: most, client: client, breaker: breaker.New[enrolment]("accounts per device"), known: known}
}

// recall costs no round trip. An account that is unseen must enrol.
func (d *devices) recall(header []byte, buyer string) (deviceID, standing) {
	if d.most <= 0 || len(header) == 0 {
		return deviceID{}, allowed
	}
	sum := sha256.Sum256(header)
	id := deviceID(sum[:])
	d.mu.Lock()
	defer d.mu.Unlock()
	switch seen := d.find(id); {
	case seen != nil && slices.Contains(seen.confirmed, buyer):
		return id, allowed
	case seen != nil && len(seen.confirmed) >= d.most:
		return id, surplus
	}
	return id, unseen
}

// enrol reports whether the account has a place on the device, or could take one.
func (d *devices) enrol(ctx context.Context, id deviceID, buyer string) bool {
	answer, err := d.breaker.Execute(func() (enrolment, error) { return d.ask(ctx, id, buyer) })
	d.mu.Lock()
	defer d.mu.Unlock()
	seen := d.find(id)
	if seen == nil {
		seen = &device{until: time.Now().Add(deviceLasts)}
		d.known.Add(id, seen)
	}
	if err != nil {
		return seen.allowProvisionally(buyer, d.most)
	}
	seen.confirm(answer, d.most)
	return slices.Contains(answer.accounts, buyer)
}

func (d *devices) ask(ctx context.Context, id deviceID, buyer string) (enrolment, error) {
	key := "seckill:device:" + hex.EncodeToString(id[:])
	reply, err := enrolScript.Run(ctx, d.client, []string{key}, buyer, d.most, deviceLasts.Milliseconds()).StringSlice()
	if err != nil {
		return enrolment{}, err
	}
	lasts, err := time.ParseDuration(reply[0])
	return enrolment{reply[1:], lasts}, err
}

func (d *devices) find(id deviceID) *device {
	if seen, ok := d.known.Get(id); ok && time.Now().Before(seen.until) {
		return seen
	}
	return nil
}

func (d *device) confirm(answer enrolment, most int) {
	d.until = time.Now().Add(answer.lasts)
	if len(answer.accounts) >= most {
		d.confirmed, d.provisional = answer.accounts, nil
	} else if account := answer.accounts[0]; !slices.Contains(d.confirmed, account) {
		d.confirmed = append(d.confirmed, account)
		d.provisional = slices.DeleteFunc(d.provisional, func(other string) bool { return other == account })
	}
}

func (d *device) allowProvisionally(buyer string, most int) bool {
	if slices.Contains(d.confirmed, buyer) || slices.Contains(d.provisional, buyer) {
		return true
	}
	if len(d.confirmed)+len(d.provisional) >= most {
		return false
	}
	d.provisional = append(d.provisional, buyer)
	return true
}
