package reports

import (
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"seckillctl/internal/platform/input"
)

type format struct {
	name   string // for --format
	ending string
	render func(*Report, io.Writer) error
}

var formats = []format{
	{"text", ".txt", writeText},
	{"html", ".html", writeHTML},
	{"markdown", ".md", writeMarkdown},
	{"junit", ".xml", writeJUnit},
	{"history", ".jsonl", writeHistory},
	{"json", ".json", writeIndented[*Report]},
}

// FormatOf is the format that a file's ending stands for, or "".
func FormatOf(path string) string {
	for _, f := range formats {
		if strings.EqualFold(filepath.Ext(path), f.ending) {
			return f.name
		}
	}
	return ""
}

// Formats lists what Render can write.
func Formats() (names []string) {
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

// Render writes the report in one of the Formats.
func (r *Report) Render(w io.Writer, name string) error {
	at := slices.IndexFunc(formats, func(f format) bool { return f.name == name })
	if at < 0 {
		return input.Errorf("--format", "%s", input.Unknown("format", name, Formats()))
	}
	// The other formats show the verdict, and JUnit would show a missing one as green.
	if err := r.judged().RequireVerdict(); err != nil && name != "json" {
		return err
	}
	return formats[at].render(r, w)
}

func writeIndented[T any](value T, w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
