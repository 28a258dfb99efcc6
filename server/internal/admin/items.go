package admin

import (
	"net/http"
	"strings"

	"seckillctl/server/internal/items"
	"seckillctl/server/internal/ledger"
)

func (a API) putItem(r *http.Request) (done, error) {
	var item ledger.Item
	id, err := idOf(r)
	if err == nil {
		err = readJSON(r, &item)
	}
	if err == nil && (item.Title == "" || strings.ContainsRune(item.Title+item.Description, 0)) {
		err = refuse(http.StatusBadRequest, "give the item a title, and no NUL in its text")
	}
	if err == nil {
		err = a.Ledger.PutItem(r.Context(), id, item)
	}
	if err != nil {
		return done{}, err
	}
	return done{true}, items.Invalidate(r.Context(), a.Redis(), id)
}
