package reference

import (
	"embed"

	"github.com/redis/go-redis/v9"
)

//go:embed *.lua
var luaFiles embed.FS

var (
	buyScript     = script("decide", "buy")
	joinScript    = script("decide", "join")
	admitScript   = script("decide", "admit")
	claimScript   = script("decide", "claim")
	resendScript  = script("decide", "resend")
	releaseScript = script("release")
	syncScript    = script("sync")
	loadScript    = script("load_claims")
	haltScript    = script("halt")
	stageScript   = script("stage")
	openScript    = script("open")

	segmentLoadScript = script("segment_load")
	sendScript        = script("segment_send")
	receiveScript     = script("segment_receive")
)

// script joins files, since one Redis script cannot call another.
func script(names ...string) *redis.Script {
	var source []byte
	for _, name := range names {
		part, _ := luaFiles.ReadFile(name + ".lua") // embedded
		source = append(source, part...)
	}
	return redis.NewScript(string(source))
}
