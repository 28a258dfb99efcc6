package compat

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alicebob/miniredis/v2"

	"seckillctl/chaos"
	"seckillctl/scenarios"
)

// A resolved file states every value, so a default that has changed shows as a difference.
func TestScenarioFilesOfRelease1MeanTheSame(t *testing.T) {
	t.Parallel()
	root := release1(t)
	load := func(folder, name string) []byte {
		scenario, source, err := scenarios.Load(filepath.Join(root, folder, name))
		must(t, err)
		scenario.Validate(source)
		chaos.Validate(scenario, source)
		must(t, source.Err())
		scenario.Settle.AlwaysQuiet = false // it says whether the file states settle.quiet, which a resolved one does
		values, err := json.Marshal(scenario)
		must(t, err)
		return values
	}
	for _, name := range list(t, root, "scenarios") {
		t.Run(name, func(t *testing.T) { wantKept(t, load("resolved", name), load("scenarios", name)) })
	}
}

func TestBuiltInScenariosOfRelease1AreKept(t *testing.T) {
	t.Parallel()
	for _, file := range list(t, release1(t), "scenarios") {
		name := strings.TrimSuffix(file, ".yaml")
		if name != "init" && name != "pay-and-cancel" && !slices.Contains(scenarios.Names(), name) {
			t.Errorf("the scenario %s is gone", name)
		}
	}
}

// The service and the stores are stand-ins, so doctor may well find fault with them. It must accept the file.
func TestTargetFilesOfRelease1Load(t *testing.T) {
	t.Parallel()
	root := release1(t)
	redisURL := "redis://" + miniredis.RunT(t).Addr()
	doctor := func(file string, text []byte) (exit int, output []byte) {
		text = regexp.MustCompile(`http://127\.0\.0\.1:\d+`).ReplaceAllFunc(text, func([]byte) []byte {
			return []byte(alwaysOK(t))
		})
		text = regexp.MustCompile(`redis://127\.0\.0\.1:\d+`).ReplaceAll(text, []byte(redisURL))
		must(t, os.WriteFile(file, text, 0o600))
		c := command(t, "doctor", "--target", file)
		c.Dir = root
		c.Env = append(os.Environ(), "SHOP_URL="+alwaysOK(t), "SHOP_REDIS="+redisURL,
			"SHOP_DB=sqlite:"+filepath.Join(root, "ledger.db"), "SHOP_PASSWORD=made-up", "SHOP_ADMIN_TOKEN=made-up")
		output, _ = c.CombinedOutput() // the exit code is returned
		return c.ProcessState.ExitCode(), output
	}
	for _, name := range list(t, root, "targets") {
		file := filepath.Join(root, "targets", name, "target.yaml")
		text := read(t, file)
		if exit, output := doctor(file, text); exit != exitPass && exit != exitFail {
			t.Errorf("%s: doctor exited with %d\n%s", name, exit, output)
		}
		if exit, output := doctor(file, append(text, "\nno_such_key: 1\n"...)); exit != exitBadInput {
			t.Errorf("%s with an unknown key: doctor exited with %d\n%s", name, exit, output)
		}
	}
}

func TestServerConfigOfRelease1Loads(t *testing.T) {
	t.Parallel()
	describe := command(t, "serve", "--role", "describe", "--config", "server.yaml", "--users", "5")
	describe.Dir, describe.Env = release1(t), append(os.Environ(), serverSecrets...)
	finish(t, exitPass, describe)
}

func list(t *testing.T, path ...string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(path...))
	must(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
