package request

import (
	"encoding/binary"
	"net/netip"
	"strconv"
)

// traits are the variables that say where a buyer's requests come from. Each appends its value.
var traits = map[string]func(dst []byte, who Origin) []byte{
	"address": appendAddress,
	"device":  appendDevice,
	"agent":   appendAgent,
}

// trait is one of them that some request uses.
type trait struct {
	slot   Slot
	append func([]byte, Origin) []byte
}

// Origin is the n-th person, or the n-th bot client.
type Origin struct {
	N   int
	Bot bool
}

const (
	peoplePerAddress = 4
	peoplePerPair    = 20      // two of whom share a device
	firstBot         = 1 << 23 // above the number of any person's address
	scriptAgent      = "python-requests/2.32"
)

var browsers = []string{
	"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) " +
		"Chrome/131.0.0.0 Safari/537.36",
	"Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) " +
		"Version/18.1 Mobile/15E148 Safari/604.1",
	"Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) " +
		"Chrome/131.0.0.0 Mobile Safari/537.36",
	"Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) " +
		"Version/18.1 Safari/605.1.15",
	"Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0",
}

// scatter spreads neighbouring numbers apart. Its factor is odd, so numbers that differ in their low n bits still do.
func scatter(n int) uint64 { return uint64(n+1) * 0x9e3779b97f4a7c15 }

func appendAddress(dst []byte, who Origin) []byte {
	router := who.N / peoplePerAddress
	if who.Bot {
		router = firstBot + who.N
	}
	var address [4]byte
	binary.BigEndian.PutUint32(address[:], uint32(scatter(router)))
	address[0] = 10
	return netip.AddrFrom4(address).AppendTo(dst)
}

func (who Origin) device() int {
	switch {
	case who.Bot:
		return firstBot*peoplePerAddress + who.N
	case who.N%peoplePerPair == 1:
		return who.N - 1
	}
	return who.N
}

func appendDevice(dst []byte, who Origin) []byte {
	return strconv.AppendUint(dst, scatter(who.device()), 16)
}

func appendAgent(dst []byte, who Origin) []byte {
	if who.Bot && who.N%2 == 1 {
		return append(dst, scriptAgent...)
	}
	return append(dst, browsers[who.device()%len(browsers)]...)
}
