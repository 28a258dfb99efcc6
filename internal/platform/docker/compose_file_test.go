package docker

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/tidwall/gjson"
)

// The same file, as `config` prints it in Compose 1 and in Compose 2.
var composeConfigs = map[string]string{
	"1": `
services:
  api:
    build: {context: /shop}
    image: shop:latest
    extra_hosts: ["pay:10.0.0.1"]
    links: ["db:mysql"]
    expose: [8080]
    scale: 2
  db:
    image: shop:latest
    container_name: shop-db
    environment: {MYSQL_ROOT_PASSWORD: a$$b}
    ports: ["0.0.0.0:3307:3306/tcp", {target: 53, protocol: udp}]
volumes: {data: {name: shop-data}, kept: {external: true, name: kept}}
`,
	"2": `
name: shop
services:
  api:
    build: {context: /shop}
    image: shop:latest
    extra_hosts: {pay: 10.0.0.1}
    links: ["db:mysql"]
    expose: ["8080"]
    deploy: {replicas: 2}
    networks: {default: null}
  db:
    image: shop:latest
    container_name: shop-db
    environment: {MYSQL_ROOT_PASSWORD: a$$b}
    networks: {default: null}
    ports:
      - {mode: ingress, host_ip: 0.0.0.0, target: 3306, published: "3307", protocol: tcp}
      - {mode: ingress, target: 53, protocol: udp}
networks: {default: {name: shop_default}}
volumes: {data: {name: shop-data}, kept: {external: true, name: kept}}
`,
}

func TestAComposeFileIsChangedToShareNothingAndToUseTheProxy(t *testing.T) {
	for version, config := range composeConfigs {
		f, err := ParseCompose([]byte(config), "run")
		if err != nil {
			t.Fatal(err)
		}
		f.Publish("db", 12000, 3306)
		f.Divert("api", "db", "link", netip.MustParseAddr("172.20.0.1"))
		text, err := f.JSON()
		if err != nil {
			t.Fatal(err)
		}
		for path, want := range map[string]string{
			"name": "", "networks.default.name": "", "services.db.container_name": "",
			"services.api.image": `"run-image-0"`, "services.db.image": `"run-image-0"`,
			"volumes":                  `{"data":{},"kept":{"external":true,"name":"kept"}}`,
			"networks.link":            `{"external":true}`,
			"services.api.networks":    `{"default":{},"link":{}}`,
			"services.db.networks":     `{"default":{"aliases":["shop-db"]}}`,
			"services.db.environment":  `{"MYSQL_ROOT_PASSWORD":"a$$b"}`,
			"services.db.ports.0":      `"127.0.0.1:3307:3306/tcp"`,
			"services.db.ports.1":      `"127.0.0.1::53/udp"`,
			"services.db.ports.2":      `"127.0.0.1:12000:3306"`,
			"services.api.extra_hosts": `["pay:10.0.0.1","db:172.20.0.1","mysql:172.20.0.1","shop-db:172.20.0.1"]`,
		} {
			if got := gjson.GetBytes(text, path).Raw; got != want {
				t.Errorf("Compose %s: %s is %s, want %s", version, path, got, want)
			}
		}
		got := fmt.Sprint(f.Ports("api"), f.Ports("db"), f.Variable("db", "MYSQL_PASSWORD", "MYSQL_ROOT_PASSWORD"))
		if got != "[8080] [3306]a$b" {
			t.Errorf("Compose %s: the ports and the password are %s", version, got)
		}
		if !f.DependsOn("api", "db") || f.DependsOn("db", "api") || f.IsScaled("db") || !f.IsScaled("api") {
			t.Errorf("Compose %s: the order or the number of the containers is misread", version)
		}
	}
}
