package guard

import (
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/testbed"
)

const crowded = "403 accounts-per-device"

func twoPerDevice(client redis.UniversalClient) *Gate {
	config := settings.Default().Guards
	config.AccountsPerDevice, config.PerBuyer.Rate, config.Remember = 2, 0, 8
	return New(config, client, secret)
}

func use(t *testing.T, gate *Gate, buyer, device string) string {
	return verdict(gate.Admit(t.Context(), Caller{Buyer: buyer, Device: []byte(device)}))
}

func TestTheFirstAccountsKeepADeviceAcrossInstances(t *testing.T) {
	store := testbed.StartRedis(t)
	one, other := twoPerDevice(store), twoPerDevice(store)
	testbed.Equal(t, "first", use(t, one, "ann", "phone"), admitted)
	testbed.Equal(t, "second", use(t, other, "bob", "phone"), admitted)
	for _, gate := range []*Gate{one, other} {
		testbed.Equal(t, "third", use(t, gate, "cat", "phone"), crowded)
		testbed.Equal(t, "first again", use(t, gate, "ann", "phone"), admitted)
		testbed.Equal(t, "second again", use(t, gate, "bob", "phone"), admitted)
		testbed.Equal(t, "third on another device", use(t, gate, "cat", "laptop"), admitted)
		testbed.Equal(t, "third with no device", use(t, gate, "cat", ""), admitted)
	}
}

func TestRacingAccountsGetOnlyThePlacesThereAre(t *testing.T) {
	store := testbed.StartRedis(t)
	gates := []*Gate{twoPerDevice(store), twoPerDevice(store)}
	var allowed atomic.Int64
	var buyers sync.WaitGroup
	for i := range 40 {
		buyers.Go(func() {
			if use(t, gates[i%2], strconv.Itoa(i), "phone") == admitted {
				allowed.Add(1)
			}
		})
	}
	buyers.Wait()
	testbed.Equal(t, "allowed", allowed.Load(), 2)
}

func TestKnownPairsAndFullDevicesCostNoRoundTrip(t *testing.T) {
	emulator := miniredis.RunT(t)
	client := redis.NewClient(&redis.Options{Addr: emulator.Addr()})
	defer client.Close()
	gate := twoPerDevice(client)
	for _, pair := range [][2]string{{"ann", "phone"}, {"bob", "phone"}, {"ann", "laptop"}} {
		testbed.Equal(t, "new pair", use(t, gate, pair[0], pair[1]), admitted)
	}
	before := emulator.CommandCount()
	testbed.Equal(t, "known pair", use(t, gate, "ann", "laptop"), admitted)
	testbed.Equal(t, "full device", use(t, gate, "cat", "phone"), crowded)
	testbed.Equal(t, "commands", emulator.CommandCount(), before)
}

func TestMadeUpDevicesTakeBoundedMemory(t *testing.T) {
	store := testbed.StartRedis(t)
	config := settings.Default().Guards
	config.PerBuyer, config.Remember = hourly(20), 8
	gate := New(config, store, secret)
	for i := range 100 {
		use(t, gate, "bot", strings.Repeat("x", 4000)+strconv.Itoa(i))
	}
	testbed.Equal(t, "devices in memory", gate.devices.known.Len(), 8)
	keys := store.Keys(t.Context(), "seckill:*").Val()
	testbed.Equal(t, "devices in Redis", len(keys), 20)
	for _, key := range keys {
		testbed.Equal(t, key+" is short and expires", len(key) < 64 && store.TTL(t.Context(), key).Val() > 0, true)
	}
}

func TestDevicesAreCountedInMemoryUntilRedisIsBack(t *testing.T) {
	store := testbed.StartRedis(t)
	gate := twoPerDevice(store)
	store.Kill()
	testbed.Equal(t, "first", use(t, gate, "ann", "phone"), admitted)
	testbed.Equal(t, "second", use(t, gate, "bob", "phone"), admitted)
	testbed.Equal(t, "third", use(t, gate, "cat", "phone"), crowded)
	testbed.Equal(t, "first again", use(t, gate, "ann", "phone"), admitted)
	store.Start()
	testbed.Await(t, "Redis to have the last word", func() bool { return use(t, gate, "cat", "phone") == admitted })
}
