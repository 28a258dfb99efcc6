package server

import (
	"path/filepath"
	"testing"

	"github.com/valyala/fasthttp"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/target"
	"seckillctl/internal/service/targetfile"
	"seckillctl/internal/settings"
	"seckillctl/server/internal/testbed"
)

func TestOnlyTheServersOwn503IsDescribedAsARefusal(t *testing.T) {
	dir := t.TempDir()
	config := Config{Strategy: "reference", Stock: 1, LedgerURL: "sqlite:ledger.db", TokenSecret: tokenSecret}
	config.RedisURL, config.Settings = "redis://127.0.0.1:1", settings.Default()
	config.Settings.Guards.Links, config.Settings.Orders.Sandbox = true, true
	config.Settings.Overload.WaitingRoom.Size = 1
	nowhere := Addresses{APIs: []string{"http://127.0.0.1:1"}, Worker: "http://127.0.0.1:2"}
	testbed.Must(t, Describe(config, dir, nowhere, 1))
	described := target.Open(testbed.Got(targetfile.Load(filepath.Join(dir, "target.yaml"), nil))(t), target.Run{})
	defer described.Close()

	for _, step := range []*target.Step{
		described.Prepare[0], described.Buy, described.Poll, described.PayLink[0], described.Pay, described.Cancel,
		described.Views["item"], described.Views["status"], described.Views["orders"],
	} {
		for body, want := range map[string]history.Outcome{
			`{"outcome":"throttled","detail":"too busy"}`: history.Throttled,
			"upstream connect error":                      history.Unknown,
			`{"message":"Service Unavailable"}`:           history.Unknown,
		} {
			var reply fasthttp.Response
			reply.SetStatusCode(fasthttp.StatusServiceUnavailable)
			reply.SetBodyString(body)
			testbed.Equal(t, step.Key+" on "+body, step.Read(&reply, described.NewVars("run")).Outcome, want)
		}
	}
}
