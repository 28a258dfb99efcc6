package request_test

import (
	"net/netip"
	"reflect"
	"strings"
	"testing"

	"seckillctl/internal/service/internal/sample"
	"seckillctl/internal/service/users"
	"seckillctl/scenarios"
)

const traitsRequest = `{path: /, headers: {x-address: "{{address}}", x-device: "{{device}}", user-agent: "{{agent}}"}}`

func TestTraitsSetBotsApartFromPeople(t *testing.T) {
	shop, vars := sample.FirstPurchase(t, sample.Head+sample.Buy(traitsRequest), "")
	list, err := shop.File.ReadUsers(users.Want{Crowd: 100})
	if err == nil {
		err = shop.UseUsers(list, scenarios.Bots{Clients: 2, Accounts: 10})
	}
	if err != nil {
		t.Fatal(err)
	}
	addresses, devices, scripts := map[string]int{}, map[string]int{}, 0
	for buyer := range shop.Users.Roster.Count { // 80 people, 20 bot accounts, 20 late buyers
		vars.Set(buyer, 1, 0)
		request, _ := sample.AsReceived(t, shop.Buy, vars)
		address := request.Header.Get("X-Address")
		addresses[address]++
		devices[request.Header.Get("X-Device")]++
		if request.UserAgent() == "python-requests/2.32" {
			scripts++
		}
		if !netip.MustParsePrefix("10.0.0.0/8").Contains(netip.MustParseAddr(address)) {
			t.Errorf("buyer %d has the address %s", buyer, address)
		}
	}
	groupsBySize := func(groups map[string]int) map[int]int {
		sizes := map[int]int{}
		for _, size := range groups {
			sizes[size]++
		}
		return sizes
	}
	got := []map[int]int{groupsBySize(addresses), groupsBySize(devices)}
	if want := []map[int]int{{4: 25, 10: 2}, {1: 90, 2: 5, 10: 2}}; !reflect.DeepEqual(got, want) || scripts != 10 {
		t.Errorf("addresses and devices by size: %v, want %v; %d accounts use a script", got, want, scripts)
	}
	sample.WantRefusal(t, shop.UseUsers(list, scenarios.Bots{Clients: 10, Accounts: 10}), "leave no people")
}

func TestAColumnReplacesAVariableThatWouldBeMadeUp(t *testing.T) {
	view := "view: {item: {request: {path: \"/{{item}}\"}}}\n"
	for users, drawsItems := range map[string]bool{"device\nmine\nyours\n": true,
		"user,device,item\n1,mine,8\n2,yours,9\n": false} {
		shop, vars := sample.FirstPurchase(t, sample.Head+"users: {file: users.csv}\n"+view+sample.Buy(traitsRequest),
			users)
		request, _ := sample.AsReceived(t, shop.Buy, vars)
		if request.Header.Get("X-Device") != "mine" || !strings.HasPrefix(request.Header.Get("X-Address"), "10.") ||
			shop.DrawsItems() != drawsItems {
			t.Errorf("%q: %v, draws items: %v", users, request.Header, shop.DrawsItems())
		}
	}
}
