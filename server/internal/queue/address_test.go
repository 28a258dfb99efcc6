package queue

import (
	"strings"
	"testing"
)

func TestABadURLIsExplainedWithoutItsPassword(t *testing.T) {
	for url, want := range map[string]string{
		"":                                         "must start with",
		"u:hush@127.0.0.1":                         "must start with",
		"smtp://u:hush@127.0.0.1":                  "must start with",
		"amqp://u:hush/x@127.0.0.1":                "percent-encode",
		"amqp://u:12?hush@127.0.0.1":               "percent-encode",
		"nats://u:hush%zz@127.0.0.1":               "percent-encode",
		"nats://u:hush":                            "malformed",
		"amqp://u:hush@":                           "no host",
		"redis://:hush@127.0.0.1/hush":             "database number",
		"redis://127.0.0.1?hush":                   "unknown option",
		"amqp://u:hush@127.0.0.1?tls=true":         "unknown option",
		"amqp://u:hush@127.0.0.1?ca=ca.pem":        "but not TLS",
		"tls://u:hush@127.0.0.1?ca=absent.pem":     "absent.pem",
		"amqps://u:hush@127.0.0.1?ca=address.go":   "no PEM certificate",
		"rediss://:hush@127.0.0.1?cert=address.go": "cert and key",
		"kafka://u:hush@127.0.0.1?tls=no":          "tls=true",
		"kafka://u:hush@127.0.0.1?sasl=hush":       "scram-sha-256",
		"kafka://127.0.0.1?sasl=plain":             "USER:PASSWORD",
		"kafka://127.0.0.1?session_timeout=6":      "1s or more",
	} {
		_, opening := Open(url, Orders)
		for _, err := range []error{Check(url), opening} {
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
				t.Errorf("%q gave %v, want %q", url, err, want)
			}
		}
	}
}
