package reports

import (
	"encoding/json"
	"io"
	"slices"

	"seckillctl/internal/input"
	"seckillctl/internal/runfolder"
)

type format struct {
	name   string
	file   string // its name in the run folder, if every run stores it
	render func(*Report, io.Writer) error
}

// report.json comes last: a folder that has it is whole.
var formats = []format{
	{"text", "", writeText},
	{"json", runfolder.Report, writeJSON},
}

// Formats lists what Render can write.
func Formats() []string {
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = f.name
	}
	return names
}

// Render writes the report in one of the Formats.
func (r *Report) Render(w io.Writer, name string) error {
	at := slices.Index(Formats(), name)
	if at < 0 {
		return input.Errorf("--format", "%s", input.Unknown("format", name, Formats()))
	}
	return formats[at].render(r, w)
}

// Save stores the report in its run's folder.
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

func writeJSON(r *Report, w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}
