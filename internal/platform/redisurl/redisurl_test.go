package redisurl

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheSchemeNamesTheTopology(t *testing.T) {
	for raw, want := range map[string]string{
		"redis://:p%40ss@a:1/2": "standalone a:1 p@ss 2 tls=false",
		"rediss://a:1":          "standalone a:1  0 tls=true",
		"redis+sentinel://a:1?master_name=m&addr=b:2":   "sentinel [a:1 b:2] m tls=false",
		"rediss+sentinel://a:1?master_name=m":           "sentinel [a:1] m tls=true",
		"redis+cluster://:secret@a:1?addr=b:2&addr=c:3": "cluster [a:1 b:2 c:3] secret tls=false",
		"rediss+cluster://a:1":                          "cluster [a:1]  tls=true",
	} {
		address, err := Parse(raw)
		got := ""
		if o := address.Standalone; o != nil {
			got += fmt.Sprintf("standalone %s %s %d tls=%t", o.Addr, o.Password, o.DB, o.TLSConfig != nil)
		}
		if o := address.Sentinel; o != nil {
			got += fmt.Sprintf("sentinel %s %s tls=%t", o.SentinelAddrs, o.MasterName, o.TLSConfig != nil)
		}
		if o := address.Cluster; o != nil {
			got += fmt.Sprintf("cluster %s %s tls=%t", o.Addrs, o.Password, o.TLSConfig != nil)
		}
		if err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", raw, got, err, want)
		}
	}
}

func TestErrorsSayWhatToDoAndHoldNoPassword(t *testing.T) {
	for raw, want := range map[string]string{
		"http://:hunter2@a:1":              "must start with",
		":hunter2@a:1":                     "must start with",
		"redis+ring://:hunter2@a:1":        "not sentinel, cluster or independent",
		"redis+sentinel://:hunter2@a:1":    "master_name",
		"redis://:hunter2@a:1?colour=red":  "colour",
		"redis://:hunter2@a:1/first":       "database",
		"redis://:12/hunter2@a:1":          "percent-encode",
		"redis://:12#hunter2@a:1":          "percent-encode",
		"redis+sentinel:/:hunter2@a:1":     "must start with",
		"redis://:hunter2%@a:1":            "percent-encode",
		"redis://:hunter2/x@a:1":           "percent-encode",
		"redis+cluster://:hunter2#x@a:1":   "percent-encode",
		"redis+sentinel://:hunter2 x@a:1/": "percent-encode",
	} {
		_, err := Parse(raw)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q and no password", raw, err, want)
		}
	}
}

func TestWhoGetsThePasswordOfASentinelURL(t *testing.T) {
	for rest, want := range map[string]string{
		":one@a:1?master_name=m":                           "sentinels :one, master :one",
		"ann:one@a:1?master_name=m":                        "sentinels ann:one, master ann:one",
		"ann:one@a:1?master_name=m&password=two":           "sentinels ann:one, master :two",
		"ann:one@a:1?master_name=m&password=":              "sentinels ann:one, master :",
		"a:1?master_name=m&username=bob&password=two":      "sentinels :, master bob:two",
		":one@a:1?master_name=m&username=bob&password=two": "sentinels :one, master bob:two",
	} {
		address, err := Parse("redis+sentinel://" + rest)
		if err != nil {
			t.Fatal(err)
		}
		o := address.Sentinel
		got := fmt.Sprintf("sentinels %s:%s, master %s:%s",
			o.SentinelUsername, o.SentinelPassword, o.Username, o.Password)
		if got != want {
			t.Errorf("%s: got %q, want %q", rest, got, want)
		}
	}
}
