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

// deviceTTL is how long a device is remembered after its last new account.
const deviceTTL = time.Hour

//go:embed add_account.lua
var addAccountLua string

var addAccountScript = redis.NewScript(addAccountLua)

// deviceID is a hash, since the client chooses the length of what it sends.
type deviceID [16]byte

// accountStatus is what this instance knows about an account on a device, without asking Redis.
type accountStatus int

const (
	unseen accountStatus = iota
	allowed
	overLimit
)

// devices lets the first few accounts use each device. Redis holds the lists, and each instance caches them.
type devices struct {
	maxAccounts int
	client      redis.UniversalClient
	breaker     *gobreaker.CircuitBreaker[deviceAccounts]

	mu    sync.Mutex
	known *simplelru.LRU[deviceID, *device]
}

type device struct {
	confirmed   []string // by Redis
	provisional []string // allowed while Redis was down; Redis decides again when it is back
	until       time.Time
}

// deviceAccounts is the answer of add_account.lua.
type deviceAccounts struct {
	accounts []string
	ttl      time.Duration
}

func newDevices(maxAccounts, remember int, client redis.UniversalClient) *devices {
	known, _ := simplelru.NewLRU[deviceID, *device](remember, nil) // fails only on a size that validation refuses
	return &devices{
		maxAccounts: maxAccounts, client: client, breaker: breaker.New[deviceAccounts]("accounts per device"),
		known: known,
	}
}

// lookUp does not call Redis. For an unseen account, the caller must then call addAccount.
func (d *devices) lookUp(header []byte, buyer string) (deviceID, accountStatus) {
	if d.maxAccounts <= 0 || len(header) == 0 {
		return deviceID{}, allowed
	}
	sum := sha256.Sum256(header)
	id := deviceID(sum[:])
	d.mu.Lock()
	defer d.mu.Unlock()
	switch seen := d.find(id); {
	case seen != nil && slices.Contains(seen.confirmed, buyer):
		return id, allowed
	case seen != nil && len(seen.confirmed) >= d.maxAccounts:
		return id, overLimit
	}
	return id, unseen
}

// addAccount adds the account to the device if there is room, and reports whether the account may use the device.
func (d *devices) addAccount(ctx context.Context, id deviceID, buyer string) bool {
	answer, err := d.breaker.Execute(func() (deviceAccounts, error) { return d.ask(ctx, id, buyer) })
	d.mu.Lock()
	defer d.mu.Unlock()
	seen := d.find(id)
	if seen == nil {
		seen = &device{until: time.Now().Add(deviceTTL)}
		d.known.Add(id, seen)
	}
	if err != nil {
		return seen.allowProvisionally(buyer, d.maxAccounts)
	}
	seen.confirm(answer, d.maxAccounts)
	return slices.Contains(answer.accounts, buyer)
}

func (d *devices) ask(ctx context.Context, id deviceID, buyer string) (deviceAccounts, error) {
	key := "seckill:device:" + hex.EncodeToString(id[:])
	args := []any{buyer, d.maxAccounts, deviceTTL.Milliseconds()}
	reply, err := addAccountScript.Run(ctx, d.client, []string{key}, args...).StringSlice()
	if err != nil {
		return deviceAccounts{}, err
	}
	ttl, err := time.ParseDuration(reply[0])
	return deviceAccounts{reply[1:], ttl}, err
}

func (d *devices) find(id deviceID) *device {
	if seen, ok := d.known.Get(id); ok && time.Now().Before(seen.until) {
		return seen
	}
	return nil
}

func (d *device) confirm(answer deviceAccounts, maxAccounts int) {
	d.until = time.Now().Add(answer.ttl)
	if len(answer.accounts) >= maxAccounts {
		d.confirmed, d.provisional = answer.accounts, nil
	} else if account := answer.accounts[0]; !slices.Contains(d.confirmed, account) {
		d.confirmed = append(d.confirmed, account)
		d.provisional = slices.DeleteFunc(d.provisional, func(other string) bool { return other == account })
	}
}

func (d *device) allowProvisionally(buyer string, maxAccounts int) bool {
	if slices.Contains(d.confirmed, buyer) || slices.Contains(d.provisional, buyer) {
		return true
	}
	if len(d.confirmed)+len(d.provisional) >= maxAccounts {
		return false
	}
	d.provisional = append(d.provisional, buyer)
	return true
}
