package api

import (
	"strings"
	"testing"

	"seckillctl/server/internal/openapi/openapitest"
	"seckillctl/server/internal/testbed"
)

func TestTheDescriptionHasTheInstancesRoutes(t *testing.T) {
	want := map[string]string{}
	for _, r := range routes {
		want[r.method+" "+r.pattern] = map[access]string{buyers: "buyer", admins: "admin"}[r.access]
	}
	want["POST /payments/callback"] = "signature"
	openapitest.Describes(t, "instance", want)
}

func TestEveryPrivateRouteNeedsItsOwnKindOfToken(t *testing.T) {
	s := (&fixedSeller{}).open(t)
	for _, r := range routes {
		path := strings.NewReplacer("{sale}", "1", "{id}", "a").Replace(r.pattern)
		for _, bearer := range map[access][]string{
			buyers: {"", "admin", ann + "x"}, admins: {"", ann, "adminx"},
		}[r.access] {
			testbed.Equal(t, path+" with "+bearer, s.ask(r.method, path, bearer)[:3], "401")
		}
	}
}
