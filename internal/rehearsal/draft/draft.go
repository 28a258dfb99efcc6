// Package draft writes a first target file from what a user already has: a browser's recording, curl commands, a JMeter
// plan or a Compose file. It only reads them. Nothing that they name is run or fetched.
package draft

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"seckillctl/internal/platform/input"
)

const (
	maxFileBytes = 1 << 30
	maxRequests  = 100_000
	maxSteps     = 200
)

// format is one kind of file. The first whose sign is found in the text reads it.
type format struct {
	name     string
	sign     *regexp.Regexp
	maxBytes int
	read     func(d *draft, path string, text []byte) error
}

var formats = []format{
	{"a JMeter plan", regexp.MustCompile(`^\s*<`), 64 << 20, readJMX},
	{"a Compose file", regexp.MustCompile(`^(\s*\{\s*"(services|version|name)"|(?s:.*\n)?["']?services["']?\s*:)`),
		input.MaxYAMLBytes, readCompose},
	{"a HAR file", regexp.MustCompile(`^\s*[{\[]`), maxFileBytes, readHAR},
	{"curl commands", regexp.MustCompile(`(?i)\bcurl(\.exe)?\s`), 16 << 20, readCurl},
}

// Result is a drafted target file. Neither it nor the notes hold a secret of the imported files.
type Result struct {
	Target  []byte
	Guesses []string // what to check
	LeftOut []string // what was not carried over
	ToDo    []string // what the user must add
}

// draft is what has been read so far, and then what is made of it.
type draft struct {
	Result
	dir   string // of the target file
	holes holes
	names map[string]bool // of the variables
	named map[[2]string]string
	noted map[string]bool

	calls   []*call
	origin  string // scheme and host of the service
	cookies bool
	users   usersFile
	compose *composeFile
}

// From drafts a target file that will be stored in dir. The requests of several files follow one another.
func From(paths []string, dir string) (*Result, error) {
	d := &draft{dir: dir, holes: newHoles(), names: map[string]bool{}, named: map[[2]string]string{}, noted: map[string]bool{}}
	for _, path := range paths {
		if err := d.read(path); err != nil {
			return nil, err
		}
	}
	if d.calls != nil {
		d.assignRoles()
		d.link()
		d.dropUnused()
		if len(d.calls) > maxSteps {
			return nil, input.Errorf(d.calls[maxSteps].where, "the purchase has more than the limit of %d steps; "+
				"import one login and one purchase", maxSteps)
		}
		d.fillIn()
	}
	if d.Target = d.render(); len(d.Target) > input.MaxYAMLBytes {
		return nil, input.Errorf(paths[0], "the draft would be larger than a target file's limit of %s; "+
			"import one login and one purchase", humanize.IBytes(input.MaxYAMLBytes))
	}
	return &d.Result, nil
}

func (d *draft) read(path string) error {
	// input.ReadText would refuse a HAR file, which may be one very long line.
	text, err := input.ReadFile(path, maxFileBytes)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	if err == nil {
		text, _, err = transform.Bytes(textunicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return input.Errorf(path, "cannot read the file: %v", err)
	}
	start := bytes.ReplaceAll(text[:min(len(text), input.MaxYAMLBytes)], []byte("\r"), []byte("\n"))
	at := slices.IndexFunc(formats, func(f format) bool { return f.sign.Match(start) })
	if at < 0 {
		return input.Errorf(path, "this is not a HAR file, a curl command, a JMeter plan or a Compose file with "+
			"services; give one of these, not compressed (a plan's CSV file is found through the plan)")
	}
	if f := formats[at]; len(text) > f.maxBytes {
		return input.Errorf(path, "the file is larger than the limit of %s for %s; keep only what one purchase needs",
			humanize.IBytes(uint64(f.maxBytes)), f.name)
	}
	return formats[at].read(d, path, text)
}

func (d *draft) add(c *call) error {
	if d.calls = append(d.calls, c); len(d.calls) > maxRequests {
		return input.Errorf(c.where, "there are more than the limit of %d requests; import one login and one purchase",
			maxRequests)
	}
	return nil
}

// note adds a sentence to one of the lists of the result, once. A list stays short enough to be read.
func (d *draft) note(list *[]string, format string, args ...any) {
	const most = 30
	sentence := oneLine(d.holes.show(fmt.Sprintf(format, args...)))
	switch {
	case d.noted[sentence]:
	case len(*list) < most:
		*list = append(*list, sentence)
	case len(*list) == most:
		*list = append(*list, "There is more, which is not listed.")
	}
	d.noted[sentence] = true
}

// oneLine keeps imported text from ending a comment or driving the terminal.
func oneLine(text string) string {
	const longest = 400
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}

// relative is a path as the target file must give it.
func (d *draft) relative(path string) string {
	from, _ := filepath.Abs(d.dir)
	to, _ := filepath.Abs(path)
	if relative, err := filepath.Rel(from, to); err == nil {
		return relative
	}
	return to
}

func place(path string, line int) string { return fmt.Sprintf("%s:%d", path, line) }

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
