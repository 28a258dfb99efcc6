package schemas_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"seckillctl/chaos"
	"seckillctl/chaos/stack"
	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/targetfile"
	"seckillctl/internal/settings"
	"seckillctl/scenarios"
	"seckillctl/schemas"
	"seckillctl/server"
)

// places maps each key path that a schema describes, as in "buy.outcomes.is", to what it says there.
// A name of the user's choice is "any". Lists add nothing to the path, since one value may stand for a list of one.
func places(root *jsonschema.Schema) map[string][]*jsonschema.Schema {
	found := map[string][]*jsonschema.Schema{}
	var walk func(path string, schema *jsonschema.Schema)
	walk = func(path string, schema *jsonschema.Schema) {
		if schema == nil || slices.Contains(found[path], schema) {
			return
		}
		found[path] = append(found[path], schema)
		items, _ := schema.Items.(*jsonschema.Schema)
		for _, same := range slices.Concat(schema.AllOf, schema.AnyOf, []*jsonschema.Schema{schema.Ref, items}) {
			walk(path, same)
		}
		for key, property := range schema.Properties {
			walk(strings.TrimPrefix(path+"."+key, "."), property)
		}
		entry, _ := schema.AdditionalProperties.(*jsonschema.Schema)
		walk(path+".any", entry)
	}
	walk("", root)
	return found
}

const strayKey = "stray"

func withStrayKey(path string) []byte {
	text := fmt.Sprintf("{%s: 1}", strayKey)
	for _, key := range slices.Backward(strings.FieldsFunc(path, func(r rune) bool { return r == '.' })) {
		text = fmt.Sprintf("{%s: %s}", key, text)
	}
	return []byte(text)
}

func blamesStrayKey(err *jsonschema.ValidationError) bool {
	extra, ok := err.ErrorKind.(*kind.AdditionalProperties)
	return ok && slices.Contains(extra.Properties, strayKey) || slices.ContainsFunc(err.Causes, blamesStrayKey)
}

var offeredKeys = regexp.MustCompile(`unknown key "` + strayKey + `"; (?:use "(.*)"|.*\(choose from (.*)\))`)

// A loader that refuses a key lists those of its Go type, which is how the unexported types are seen from here.
func TestEveryMappingHasExactlyTheLoadersKeys(t *testing.T) {
	for name, load := range map[string]func(path string) error{
		schemas.Scenario: func(path string) error { _, _, err := scenarios.Load(path); return err },
		schemas.Target:   func(path string) error { _, err := targetfile.Load(path, nil); return err },
	} {
		root, file := compile(t, name), filepath.Join(t.TempDir(), "file.yaml")
		for path, said := range places(root) {
			var keys []string
			for _, schema := range said {
				keys = slices.AppendSeq(keys, maps.Keys(schema.Properties))
			}
			must(t, os.WriteFile(file, withStrayKey(path), 0o600))
			var loaded []string
			if offer := offeredKeys.FindStringSubmatch(fmt.Sprint(load(file))); offer != nil {
				loaded = strings.Split(offer[1]+offer[2], ", ")
			}
			wantSameNames(t, name+": the keys of "+path, keys, loaded)
			if keys == nil {
				continue
			}
			refusal, _ := validate(t, root, withStrayKey(path)).(*jsonschema.ValidationError) //nolint:errorlint // it is never wrapped
			if refusal == nil || !blamesStrayKey(refusal) {
				t.Errorf("%s takes an unknown key in %q", name, path)
			}
		}
	}
}

func TestEveryKeyIsDescribed(t *testing.T) {
	for _, name := range []string{schemas.Scenario, schemas.Target} {
		for path, said := range places(compile(t, name)) {
			if !strings.HasSuffix(path, ".any") && !slices.ContainsFunc(said, func(s *jsonschema.Schema) bool { return s.Description != "" }) {
				t.Errorf("%s: %q has no description", name, path)
			}
		}
	}
}

func TestOfferedNamesAreTheRealOnes(t *testing.T) {
	inScenario := map[string][]string{"faults.kind": chaos.Names()}
	for _, strategy := range server.Strategies() {
		inScenario["stack.strategy"] = append(inScenario["stack.strategy"], strategy.Name)
	}
	for key, choices := range stack.Choices {
		inScenario["stack."+key] = choices
	}
	inTarget := map[string][]string{}
	for _, step := range []string{"login", "prepare", "buy", "pay.prepare"} {
		inTarget[step+".outcomes.is"] = history.OutcomeNames()
	}
	for _, step := range []string{"poll", "pay", "cancel"} {
		inTarget[step+".outcomes.is"] = append(history.OutcomeNames(), string(history.Paid), string(history.Cancelled))
	}
	inTarget["view.any.outcomes.is"] = append(history.OutcomeNames()[1:], "ok")
	inScenario["server.items.refresh"] = []string{settings.EveryReader, settings.OneLoader, settings.Stale}
	inScenario["server.guards.overall.algorithm"] = []string{settings.FixedWindow, settings.SlidingWindow, settings.TokenBucket, settings.LeakyBucket}
	for name, wanted := range map[string]map[string][]string{schemas.Scenario: inScenario, schemas.Target: inTarget} {
		all := places(compile(t, name))
		for path, want := range wanted {
			var offered []string
			for _, schema := range all[path] {
				values := schema.Examples
				if schema.Enum != nil {
					values = schema.Enum.Values
				}
				for _, value := range values {
					offered = append(offered, fmt.Sprint(value))
				}
			}
			wantSameNames(t, name+": the values of "+path, offered, want)
		}
	}
}

func wantSameNames(t *testing.T, what string, inSchema, inCode []string) {
	t.Helper()
	inSchema, inCode = slices.Sorted(slices.Values(inSchema)), slices.Sorted(slices.Values(inCode))
	if !slices.Equal(inSchema, inCode) {
		t.Errorf("%s\nschema: %v\n  code: %v", what, inSchema, inCode)
	}
}
