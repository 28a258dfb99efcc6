package e2e

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var repositoryFiles = os.DirFS("..")

func readDoc(t *testing.T, files fs.FS, name string) string {
	t.Helper()
	text, err := fs.ReadFile(files, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// docSources lists the files that are kept by hand, without what builds and runs leave behind.
func docSources(t *testing.T, files fs.FS) (names []string) {
	t.Helper()
	generated := []string{".git", ".tools", "bin", "dist", "runs"}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains(generated, path.Base(name)):
			return fs.SkipDir
		case entry.Type().IsRegular():
			names = append(names, name)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

// docCommand is one line of an sh block. It must exit 0, or 1 if its comment starts with FAIL.
type docCommand struct {
	line string
	exit int
}

// docStep is either a command or a whole YAML block.
type docStep struct {
	docCommand
	yaml string
}

var fencedBlock = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")

func docSteps(markdown string) (steps []docStep) {
	for _, block := range fencedBlock.FindAllStringSubmatch(markdown, -1) {
		switch language, text := block[1], block[2]; language {
		case "yaml":
			steps = append(steps, docStep{yaml: text})
		case "sh":
			for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", "")) {
				line, comment, _ := strings.Cut(" "+line, " # ")
				command := docCommand{line: strings.TrimSpace(line), exit: exitPass}
				if strings.HasPrefix(comment, "FAIL") {
					command.exit = exitFail
				}
				if command.line != "" {
					steps = append(steps, docStep{docCommand: command})
				}
			}
		}
	}
	return steps
}

func TestDocsStepsAreReadFromMarkdown(t *testing.T) {
	t.Parallel()
	got := docSteps("`no`\n```sh\n# no\none \\\n  two # FAIL: why\nthree\n```\n```text\nno\n```\n```yaml\na: 1\n```\n")
	want := []docStep{
		{docCommand: docCommand{"one   two", exitFail}}, {docCommand: docCommand{"three", exitPass}}, {yaml: "a: 1\n"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
