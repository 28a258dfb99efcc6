package strategy

import (
	"fmt"

	"seckillctl/server/internal/sale"
)

// On Cluster its keys fall into different slots, and Redis refuses the script with CROSSSLOT.
var luaUntagged = luaDesign{key: untaggedKey, store: storeKeyed, unpublished: sale.Won}.strategy(Strategy{
	Name:   "lua-untagged",
	Design: "lua-mq without hash tags",
	Flaws:  []Flaw{{Scenario: "cluster-failover"}},
})

func untaggedKey(s sale.Sale, name string) string { return fmt.Sprintf("seckill:%d:%s", s.ID, name) }
