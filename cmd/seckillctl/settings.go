package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/settings"
	"seckillctl/scenarios"
)

func addSetFlag(cmd *cobra.Command) {
	cmd.Flags().StringArray("set", nil, "a setting of the bundled server as `KEY=VALUE`, such as guards.enabled=false; may be repeated")
}

// applySettings reads each --set as the one key of a config file.
func applySettings(flags *pflag.FlagSet, scenario *scenarios.Scenario, source *input.Source) {
	pairs, _ := flags.GetStringArray("set") // none where the command lacks the flag
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		key = strings.TrimPrefix(key, "server.")
		source.SetByFlag("server."+key, "--set "+key)
		if key == "" || value == "" {
			source.SetByFlag("server", "--set")
			source.Problemf("server", "%q is not KEY=VALUE; write it as in guards.enabled=false", pair)
			continue
		}
		for _, name := range slices.Backward(strings.Split(key, ".")) {
			value = fmt.Sprintf("{%q: %s}", name, value)
		}
		_, err := input.DecodeYAML("", []byte(value), &scenario.Server)
		problems, _ := errors.AsType[input.Problems](err)
		for _, problem := range problems {
			source.Problemf("server."+key, "%s", strings.TrimPrefix(problem.Message, key+": "))
		}
		if err != nil && problems == nil {
			source.Problemf("server."+key, "%v", err)
		}
	}
}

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
	*into, c.RedisURL, c.QueueURL, c.LedgerURL = file.Settings, cmp.Or(c.RedisURL, file.RedisURL), cmp.Or(c.QueueURL, file.QueueURL), cmp.Or(c.LedgerURL, file.DBURL)
	return source.Err()
}
