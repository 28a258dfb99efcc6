package reports

import (
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/platform/input"
)

type format struct {
	name   string // for --format, if it can be asked for
	ending string
	file   string // its name in the run folder, if every run stores it
	render func(*Report, io.Writer) error
}

// report.json is the last to be stored: a folder that has it is whole.
var formats = []format{
	{"text", ".txt", "", writeText},
	{"html", ".html", runfolder.HTML, writeHTML},
	{"markdown", ".md", "", writeMarkdown},
	{"junit", ".xml", runfolder.JUnit, writeJUnit},
	{"history", ".jsonl", "", writeHistory},
	{"", ".hlog", runfolder.Latency, func(r *Report, w io.Writer) error { return r.judged().Intervals().WriteLog(w, r.Run.Started) }},
	{"json", ".json", runfolder.Report, writeIndented[*Report]},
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
		if f.name != "" {
			names = append(names, f.name)
		}
	}
	return names
}

// Render writes the report in one of the Formats.
func (r *Report) Render(w io.Writer, name string) error {
	at := slices.IndexFunc(formats, func(f format) bool { return f.name == name && name != "" })
	if at < 0 {
		return input.Errorf("--format", "%s", input.Unknown("format", name, Formats()))
	}
	return formats[at].render(r, w)
}

// Save stores a report that Recheck has made in its run's folder.
func (r *Report) Save(dir string) error {
	for _, f := range formats {
		if f.file == "" {
			continue
		}
		if err := (runfolder.Folder{Dir: dir}).Write(f.file, func(w io.Writer) error { return f.render(r, w) }); err != nil {
			return err
		}
	}
	return nil
}

func writeIndented[T any](value T, w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
