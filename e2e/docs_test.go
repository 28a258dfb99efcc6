package e2e

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"seckillctl/e2e/internal/shop"
	"seckillctl/internal/platform/testenv"
	"seckillctl/scenarios"
)

// tutorials are the pages that a newcomer follows from top to bottom.
var tutorials = []string{"README*.md", "docs/get-started/*.md", "docs/own-service/first-verdict.md"}

// notRun lists the tutorials' commands that this test does not run, each with the reason.
var notRun = map[string]string{
	"seckillctl chaos":                   "chaos_test.go runs its scenario",
	"seckillctl chaos --strategy lua-mq": "chaos_test.go runs it",
	"seckillctl chaos --target examples/python-shop/target.yaml --qps 200 --fault redis-master-kill@3s": "parts_example_test.go runs it",
	"seckillctl hunt --strategy lua-mq --only crash":                                                    "it takes minutes, so hunt_soak_test.go runs it",
	"sha256sum --check --ignore-missing checksums.txt":                                                  "it needs a release archive",
	"tar -xzf seckillctl_*_linux_amd64.tar.gz":                                                          "it needs a release archive",
	"sudo install seckillctl_*_linux_amd64/seckillctl /usr/local/bin/":                                  "it writes outside the test's folder",
}

func TestDocsTutorialsWorkAsWritten(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{}
	for _, pattern := range tutorials {
		pages, err := fs.Glob(repositoryFiles, pattern)
		if err != nil || len(pages) == 0 {
			t.Fatalf("no page matches %s (%v)", pattern, err)
		}
		for _, page := range pages {
			steps := slices.DeleteFunc(docSteps(readDoc(t, repositoryFiles, page)), func(step docStep) bool {
				seen[step.line] = true
				return notRun[step.line] != ""
			})
			t.Run(page, func(t *testing.T) { followTutorial(t, steps) })
		}
	}
	for line := range notRun {
		if !seen[line] {
			t.Errorf("no tutorial has %q any more; remove it from notRun", line)
		}
	}
}

// tutorialReader follows one page in a folder of their own.
type tutorialReader struct {
	*user
	exports string // the page's export commands so far
	target  string // the page's YAML blocks so far, which together are its target file
	loaded  bool   // whether a command has read all of target
	service *shop.Shop
}

var (
	docServiceURL  = regexp.MustCompile(`(?m)^url: .*`)
	docDatabaseURL = regexp.MustCompile(`SHOP_DB=\S+`)
)

func followTutorial(t *testing.T, steps []docStep) {
	t.Parallel()
	r := &tutorialReader{user: userWithRedis(t), loaded: true}
	r.env = append(r.env, "PATH="+filepath.Dir(binary)+string(os.PathListSeparator)+os.Getenv("PATH"))
	for _, step := range steps {
		if step.yaml == "" {
			r.enter(step.docCommand)
			continue
		}
		if r.service == nil {
			r.startService()
		}
		r.target, r.loaded = r.target+step.yaml, false
	}
	if !r.loaded {
		t.Errorf("no command with --target loads this YAML:\n%s", r.target)
	}
}

// writeTarget saves the page's target file, with the address of the test's own service in place of the page's.
func (r *tutorialReader) writeTarget() {
	if r.service == nil {
		r.Fatal("a command has --target before the page has shown a target file")
	}
	r.write("target.yaml", docServiceURL.ReplaceAllLiteralString(r.target, "url: "+r.service.URL))
	r.loaded = true
}

// startService stands in for the reader's own service, and for the reset script that the page asks them to write.
func (r *tutorialReader) startService() {
	testenv.Program(r.T, "curl", "curl")
	accounts := make([]string, 6000)
	for i := range accounts {
		accounts[i] = strconv.Itoa(70_000 + i) // the id that the shop gives the owner of this token
	}
	trustUserHeader := func(_ http.ResponseWriter, request *http.Request) bool {
		if id := request.Header.Get("X-User-Id"); id != "" {
			request.Header.Set("Authorization", id)
		}
		return false
	}
	// The stock differs from the page's, so that the run passes only if setup has reset it.
	r.service = shop.Start(r.T, shop.Options{Stock: 1, Tokens: accounts, Gateway: trustUserHeader})
	r.write("reset-sale.sh", readDoc(r.T, repositoryFiles, "examples/sync-json/reset-sale.sh"))
	r.env = append(r.env, "SHOP_URL="+r.service.URL, "SHOP_ADMIN_TOKEN="+shop.AdminToken, "no_proxy=127.0.0.1")
}

func (r *tutorialReader) enter(command docCommand) {
	words := strings.Fields(command.line)
	if slices.Contains(words, "--target") {
		r.writeTarget()
	}
	switch words[0] {
	case "cd":
		r.dir = r.path(words[1])
	case "export":
		line := command.line
		if r.service != nil {
			line = docDatabaseURL.ReplaceAllLiteralString(line, "SHOP_DB='"+r.service.LedgerURL+"'")
		}
		r.exports += line + "\n"
	case "make": // these build, install or run this very test, so make only checks that it has the targets
		r.runMake(0, append([]string{"--dry-run"}, words[1:]...)...)
	default:
		r.tool("sh").run(command.exit, "-c", r.exports+strings.Join(r.withoutSpeedLimits(words), " "))
	}
}

// withoutSpeedLimits gives a rehearsal a copy of its scenario that judges no speed, since other tests run beside it.
func (r *tutorialReader) withoutSpeedLimits(words []string) []string {
	if len(words) < 2 || words[0] != "seckillctl" {
		return words
	}
	name, rehearses := map[string]string{"run": "flash-sale", "chaos": "redis-failover"}[words[1]]
	if !rehearses {
		return words
	}
	flags := words[2:]
	if len(flags) > 0 && !strings.HasPrefix(flags[0], "-") {
		name, flags = flags[0], flags[1:]
	}
	if filepath.Ext(name) != "" {
		name = r.path(name)
	}
	scenario, _, err := scenarios.Load(name)
	r.must(err)
	scenario.Thresholds = scenarios.Thresholds{MinRate: new(scenarios.Percent(0))}
	text, err := scenario.YAML()
	r.must(err)
	r.write("any-speed.yaml", string(text))
	if name == "flash-sale" { // another test sends its full load
		flags = append([]string{"--qps", "500", "--duration", "1s"}, flags...)
	}
	return slices.Concat(words[:2], []string{"any-speed.yaml"}, flags)
}

// Most pages' commands need servers or files of the reader's, but with --help their flags are still parsed.
func TestDocsUseOnlyCommandsAndFlagsThatExist(t *testing.T) {
	t.Parallel()
	arguments, shellOperator := map[string][]string{}, regexp.MustCompile(` [|>&].*`)
	for _, page := range docSources(t, repositoryFiles) {
		if filepath.Ext(page) != ".md" {
			continue
		}
		for _, step := range docSteps(readDoc(t, repositoryFiles, page)) {
			words := strings.Fields(shellOperator.ReplaceAllString(step.line, ""))
			if len(words) > 1 && words[0] == "seckillctl" {
				arguments[words[1]] = append(arguments[words[1]], words[2:]...)
			}
		}
	}
	for command, all := range arguments {
		newUser(t).run(exitPass, slices.Concat([]string{command, "--help"}, all)...)
	}
}
