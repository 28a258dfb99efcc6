package reports

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"path/filepath"
	"slices"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/judge"
	"seckillctl/internal/judge/phrase"
	"seckillctl/internal/platform/input"
)

// Summary is what a folder of several runs comes to: a Comparison or a Capacity.
type Summary interface {
	// Render writes it in one of the SummaryFormats. Links to its runs lead into dir.
	Render(w io.Writer, format, dir string) error
}

// Status is how far a Summary got.
type Status = judge.Status

// The statuses.
const (
	Complete   = judge.Complete   // every run was made
	Unfinished = judge.Unfinished // it was interrupted, or is still running
	Broken     = judge.Broken     // a stack could not start, or stopped working
)

// SummaryFormats lists what a Summary can be written as.
func SummaryFormats() []string { return []string{"text", "html", "markdown", "json"} }

// summaryWriters has a writer for each of the SummaryFormats but the last.
type summaryWriters[T any] [3]func(summary T, w io.Writer, dir string) error

func (writers summaryWriters[T]) render(summary T, w io.Writer, format, dir string) error {
	switch at := slices.Index(SummaryFormats(), format); at {
	case -1:
		return input.Errorf("--format", "for a folder of several runs, %s",
			input.Unknown("format", format, SummaryFormats()))
	case len(writers):
		return writeIndented(summary, w)
	default:
		return writers[at](summary, w, dir)
	}
}

// saveSummary stores the files in turn, each in the format of its ending.
func saveSummary(summary Summary, folder runfolder.Folder, files ...string) error {
	for _, file := range files {
		err := folder.Write(file, func(w io.Writer) error { return summary.Render(w, FormatOf(file), "") })
		if err != nil {
			return err
		}
	}
	return nil
}

// openSummary reads a file into summary. check then gives its format version, and says what else it lacks.
func openSummary(dir, file string, summary Summary, check func() (version int, err error)) error {
	path := runfolder.Folder{Dir: dir}.Path(file)
	stored, err := input.ReadFile(path, runfolder.MaxJSONBytes)
	if err != nil {
		return err
	}
	err = json.Unmarshal(stored, summary)
	version, lack := check()
	switch {
	case version > FormatVersion:
		return runfolder.Folder{Dir: dir}.CheckVersion(version)
	case err == nil && version < 1:
		err = errors.New("it has no version")
	case err == nil:
		err = lack
	}
	if err != nil {
		return input.Errorf(path,
			"the file is damaged (%v); you can still use `seckillctl report` on each run folder beside it", err)
	}
	return nil
}

// remark is a titled list below a summary's table. Every format shows the same ones.
type remark struct {
	Title string
	Lines []string
}

func withLines(remarks ...remark) []remark {
	return slices.DeleteFunc(remarks, func(r remark) bool { return len(r.Lines) == 0 })
}

func setupLines(settings map[string]string, machine string) []string {
	lines := phrase.Each(slices.Sorted(maps.Keys(settings)), func(name string) string {
		return name + ": " + settings[name]
	})
	if machine != "" {
		lines = append(lines, "machine: "+machine)
	}
	return lines
}

// linkedRow is a run in the table of a summary's page.
type linkedRow struct {
	Link   string
	Status string
	Cells  []string
}

func linkToRun(dir, run string) string {
	return (&url.URL{Path: filepath.ToSlash(filepath.Join(dir, run, runfolder.HTML))}).String()
}

func (p *page) finishSummary(w io.Writer, remarks []remark, repeat string) error {
	for _, r := range remarks {
		p.section(r.Title, r.Lines...)
	}
	p.section("Repeat", repeat)
	_, err := p.WriteTo(w)
	return err
}

func (m *markdown) finishSummary(w io.Writer, remarks []remark, repeat string) error {
	for _, r := range remarks {
		fmt.Fprintf(m, "**%s**\n\n", r.Title)
		m.list(r.Lines...)
	}
	m.block("To repeat it", []string{repeat})
	_, err := m.WriteTo(w)
	return err
}

func share(buys, scheduled int64) string {
	switch percent := 100 * float64(buys) / float64(max(scheduled, 1)); {
	case buys == 0:
		return "0"
	case percent < 1:
		return phrase.Comma(buys) + " (<1%)"
	default:
		return fmt.Sprintf("%s (%d%%)", phrase.Comma(buys), int(percent)) // rounded down, so that 100% means all
	}
}
