package scenarios

import (
	"embed"
	"os"
	"path/filepath"
	"strings"

	"github.com/goccy/go-yaml"

	"seckillctl/internal/platform/input"
)

//go:embed *.yaml
var builtins embed.FS

// Names lists the built-in scenarios.
func Names() []string {
	files, _ := builtins.ReadDir(".") // an embedded folder is always readable
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(file.Name(), ".yaml")
	}
	return names
}

// Load reads a built-in scenario or a file. It checks keys and units; Validate checks the rest, once flags are applied.
func Load(nameOrPath string) (Scenario, *input.Source, error) {
	scenario := Default()
	scenario.Name = strings.TrimSuffix(filepath.Base(nameOrPath), filepath.Ext(nameOrPath))
	text, err := read(nameOrPath)
	if err != nil {
		return scenario, nil, err
	}
	source, err := input.DecodeYAML(nameOrPath, text, &scenario)
	if err == nil {
		scenario.Settle.AlwaysQuiet = source.Has("settle.quiet")
		scenario.Sale.FillIn(source)
	}
	return scenario, source, err
}

func read(nameOrPath string) ([]byte, error) {
	if !strings.ContainsAny(nameOrPath, "./") {
		if text, err := builtins.ReadFile(nameOrPath + ".yaml"); err == nil {
			return text, nil
		}
		if _, err := os.Stat(nameOrPath); err != nil {
			return nil, input.Errorf(nameOrPath, "%s", input.Unknown("scenario", nameOrPath, Names()))
		}
	}
	return input.ReadText(nameOrPath, input.MaxYAMLBytes)
}

// YAML writes the scenario with every default spelled out, in the form that Load reads.
func (s Scenario) YAML() ([]byte, error) {
	if s.Settle.Quiet == Default().Settle.Quiet && !s.Settle.AlwaysQuiet {
		s.Settle.Quiet = 0 // if written, Load would take it for the user's choice
	}
	s.Sale = s.Sale.asWritten()
	return yaml.MarshalWithOptions(s, yaml.IndentSequence(true))
}
