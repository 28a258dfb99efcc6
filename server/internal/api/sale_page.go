package api

import (
	"bytes"
	"net/http"
	"time"

	"seckillctl/server/internal/page"
)

// The stock levels that buyers see. An exact count would tell a bot when to buy, and would be out of date at once.
const (
	plenty = "plenty"
	low    = "low"
	none   = "none"

	lowShare = 0.05
)

type saleReply struct {
	Sale       int64     `json:"sale"`
	Item       int64     `json:"item"`
	Price      int64     `json:"price"`
	Stock      string    `json:"stock"`
	Now        time.Time `json:"now"`
	Opens      time.Time `json:"opens,omitzero"`
	Closes     time.Time `json:"closes,omitzero"`
	RegisterBy time.Time `json:"register_by,omitzero"`
	Stopped    bool      `json:"stopped"`
	NeedsLink  bool      `json:"needs_link"`
}

// shareLeft is the share of the stock that is left in the ledger, which lags behind Redis by the backlog.
func (s *servedSale) shareLeft() float64 {
	if s.SoldOut() {
		return 0
	}
	return float64(s.SaleState().Stock) / float64(s.Stock)
}

// showSale answers from memory.
func (in *Instance) showSale(c call) {
	s := c.sale
	body := saleReply{
		Sale: s.ID, Item: s.Item, Price: s.Price, Stock: plenty, Now: time.Now().UTC(),
		Opens: s.Opens, Closes: s.Closes,
		Stopped: s.SaleState().Stopped(), NeedsLink: in.Settings.Guards.Links,
	}
	if in.needsRegistration(s) {
		body.RegisterBy = in.registerBy(s)
	}
	if left := s.shareLeft(); left <= 0 {
		body.Stock = none
	} else if left < lowShare {
		body.Stock = low
	}
	send(c.http, http.StatusOK, body)
}

func (*Instance) showPage(c call) {
	header := &c.http.Response.Header
	header.SetContentType("text/html; charset=utf-8")
	header.Set("Cache-Control", "public, max-age=300")
	header.Set("Content-Security-Policy", page.Policy)
	header.Set("ETag", page.ETag)
	// A CDN that compresses the page asks with W/ before the tag.
	if bytes.Contains(c.http.Request.Header.Peek("If-None-Match"), []byte(page.ETag)) {
		c.http.SetStatusCode(http.StatusNotModified)
		return
	}
	c.http.Response.SetBodyRaw(page.HTML)
}
