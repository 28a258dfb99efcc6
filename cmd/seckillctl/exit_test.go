package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/platform/input"
	"seckillctl/reports"
)

func TestAnErrorsTypeDecidesItsExitCode(t *testing.T) {
	for want, errs := range map[int][]error{
		exitPass:         {nil, exitWith(reports.Pass), input.Bad(nil)},
		exitFail:         {exitWith(reports.Fail)},
		exitInconclusive: {exitWith(reports.Inconclusive), exitWith("")},
		exitBadInput:     {input.Bad(io.EOF), fmt.Errorf("in step 2: %w", input.Errorf("a.yaml:1", "wrong"))},
		exitCannotRun:    {io.EOF},
	} {
		for _, err := range errs {
			if got, _ := exitFor(err); got != want {
				t.Errorf("%v exits %d, want %d", err, got, want)
			}
		}
	}
}

func TestMistakesOnTheCommandLineExitTwo(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"damaged/" + runfolder.History:    "not a history",
		"newer/" + runfolder.Report:       `{"format_version": 999}`,
		"summary/" + runfolder.Comparison: `{"format_version": 999}`,
		"target.yaml": "url: http://127.0.0.1:1\nsale: {stock: 1}\n" +
			"buy: {request: {path: /buy}, outcomes: [{is: won, status: 200}]}",
	} {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o700),
			os.WriteFile(name, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for _, line := range []string{
		"walk", "run --speed 1", "run a b", "run --qps", "run --qps fast", "run missing.yaml", "run --target missing.yaml",
		"capacity --qps fast", "capacity --qps 0", "compare --strategy none", "audit", "doctor --try", "list none",
		"serve --role api", "report --user 1 --baseline other", "report missing", "report damaged", "report newer",
		"report summary", "report --merge damaged", "audit damaged --target target.yaml", "completion fish more",
	} {
		root := newRoot()
		root.SetOut(io.Discard)
		root.SetErr(io.Discard)
		root.SetArgs(strings.Fields(line))
		if code, message := exitFor(execute(t.Context(), root)); code != exitBadInput || message == "" {
			t.Errorf("%s exits %d with %q", line, code, message)
		}
	}
}
