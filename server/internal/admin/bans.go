package admin

import (
	"net/http"

	"seckillctl/server/internal/token"
)

func (a API) listBans(r *http.Request) (map[string][]string, error) {
	banned, err := a.Ledger.Banned(r.Context())
	return map[string][]string{"buyers": banned}, err
}

func (a API) unban(r *http.Request) (done, error) {
	buyer := r.PathValue("buyer")
	if !token.IsBuyer(buyer) {
		return done{}, refuse(http.StatusNotFound, "this is not a valid buyer id")
	}
	return done{true}, a.Ledger.Unban(r.Context(), buyer)
}
