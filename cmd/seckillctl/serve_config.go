package main

import (
	"cmp"
	"fmt"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/settings"
	"seckillctl/scenarios"
	"seckillctl/server"
)

// configFile is what `serve --config` reads.
type configFile struct {
	settings.Settings
	RedisURL string `yaml:"redis_url"`
	QueueURL string `yaml:"queue_url"`
	DBURL    string `yaml:"db_url"`
}

// readConfig leaves the addresses that flags gave as they are.
func (f *serveFlags) readConfig(into *settings.Settings) error {
	text, err := input.ReadText(f.configPath, input.MaxYAMLBytes)
	if err != nil {
		return err
	}
	file := configFile{Settings: *into}
	source, err := input.DecodeYAML(f.configPath, text, &file)
	if err != nil {
		return err
	}
	if file.Validate(source, ""); f.role == "" && file.RedisURL+file.QueueURL+file.DBURL != "" {
		source.Problemf("", "the URLs are for one process of the server; add --role")
	}
	c := &f.config
	*into = file.Settings
	c.RedisURL, c.QueueURL = cmp.Or(c.RedisURL, file.RedisURL), cmp.Or(c.QueueURL, file.QueueURL)
	c.LedgerURL = cmp.Or(c.LedgerURL, file.DBURL)
	return source.Err()
}

// readItems gives --items to the server's config, and to the sale from which a stack is started.
func (f *serveFlags) readItems(sale *scenarios.Sale, source *input.Source) {
	source.SetByFlag("sale.items", "--items")
	items, err := server.ParseItems(f.items)
	if err != nil {
		source.Problemf("sale.items", "%v", err)
	} else if f.overrides.Has("stock") {
		source.Problemf("sale.items", "each item has its own stock; remove --stock")
	}
	f.config.Items, sale.Items = items, &scenarios.Stocks{}
	for id, stock := range items {
		(*sale.Items)[fmt.Sprint(id)] = int(stock)
	}
	sale.FillIn(source)
}
