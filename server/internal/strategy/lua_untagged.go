package strategy

import (
	"fmt"

	"seckillctl/server/internal/sale"
)

var luaUntagged = luaDesign{key: untaggedKey, store: storeKeyed, unpublished: sale.Won}.strategy(Strategy{
	Name:    "lua-untagged",
	Design:  "lua-mq without hash tags",
	Race:    "On Cluster its keys fall into different slots, and Redis refuses the script with CROSSSLOT. Nobody wins.",
	Trials:  []Trial{{Command: "run hot-key", Inconclusive: true}},
	Payable: true,
})

func untaggedKey(s sale.Sale, name string) string { return fmt.Sprintf("seckill:%d:%s", s.ID, name) }
