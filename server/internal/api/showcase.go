package api

import (
	"bytes"
	"net/http"
	"time"

	"seckillctl/server/internal/page"
)

// How much is left. A count would tell a bot when to strike, and would be wrong by the time it was read.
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

// shareLeft follows the ledger, so it trails Redis by the backlog.
func (b *booth) shareLeft() float64 {
	if b.SoldOut() {
		return 0
	}
	return float64(b.Standing().Stock) / float64(b.Stock)
}

// showSale answers from memory.
func (in *Instance) showSale(c call) {
	b := c.booth
	shown := saleReply{
		Sale: b.ID, Item: b.Item, Price: b.Price, Stock: plenty, Now: time.Now().UTC(), Opens: b.Opens, Closes: b.Closes,
		Stopped: b.Standing().Stopped(), NeedsLink: in.Settings.Guards.Links,
	}
	if in.needsRegistration(b) {
		shown.RegisterBy = in.registerBy(b)
	}
	if left := b.shareLeft(); left <= 0 {
		shown.Stock = none
	} else if left < lowShare {
		shown.Stock = low
	}
	send(c.http, http.StatusOK, shown)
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
