package main

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/platform/input"
	"seckillctl/reports"
)

// reportFlags say how and where a report is shown.
type reportFlags struct {
	format, output string
}

func (f *reportFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.format, "format", "text", "`name` of the format: "+strings.Join(reports.Formats(), ", "))
	cmd.Flags().StringVarP(&f.output, "output", "o", "",
		"write to this `file`; without --format, its extension chooses the format")
	completeWith(cmd, "format", reports.Formats())
}

func (f *reportFlags) validate(cmd *cobra.Command, runDir string) error {
	if !cmd.Flags().Changed("format") {
		f.format = cmp.Or(reports.FormatOf(f.output), f.format)
	}
	if !slices.Contains(reports.Formats(), f.format) {
		return input.Errorf("--format", "%s", input.Unknown("format", f.format, reports.Formats()))
	}
	if (runfolder.Folder{Dir: runDir}).Holds(f.output) {
		return input.Errorf("--output", "%s is part of the stored run, which is never changed; name another file",
			f.output)
	}
	return nil
}

func (f *reportFlags) show(cmd *cobra.Command, report *reports.Report) error {
	return f.write(cmd, report, func(w io.Writer) error { return report.Render(w, f.format) })
}

// write exits as the run did.
func (f *reportFlags) write(cmd *cobra.Command, report *reports.Report, render func(io.Writer) error) error {
	return cmp.Or(f.emit(cmd, render), exitWith(report.Verdict))
}

func addSummaryFormat(cmd *cobra.Command, format *string) {
	cmd.Flags().StringVar(format, "format", "text",
		"`name` of the format on stdout: "+strings.Join(reports.SummaryFormats(), ", "))
	completeWith(cmd, "format", reports.SummaryFormats())
}

func checkSummaryFormat(format string) error {
	if !slices.Contains(reports.SummaryFormats(), format) {
		return input.Errorf("--format", "%s", input.Unknown("format", format, reports.SummaryFormats()))
	}
	return nil
}

// openSummary also returns the result that the command which wrote the summary ended with.
func openSummary(dir string) (_ reports.Summary, ending, err error) {
	switch (runfolder.Folder{Dir: dir}).Summary() {
	case runfolder.Hunt:
		found, err := reports.OpenHunt(dir)
		return found, exitWith(found.Verdict), err
	case runfolder.Capacity:
		search, err := reports.OpenCapacity(dir)
		if search.Status == reports.Broken {
			return search, errors.New("a step could not run"), err
		}
		return search, exitWith(search.Verdict), err
	}
	comparison, err := reports.OpenComparison(dir)
	return comparison, exitAfter(comparison), err
}

func (f *reportFlags) showSummary(cmd *cobra.Command, dir string) error {
	summary, ending, err := openSummary(dir)
	if err != nil {
		return input.Bad(err)
	}
	if f.output != "" { // its links must work from wherever the file lies
		if dir, err = filepath.Abs(dir); err != nil {
			return err
		}
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil { // and after runs/latest has moved on
		dir = resolved
	}
	return cmp.Or(f.emit(cmd, func(w io.Writer) error { return summary.Render(w, f.format, dir) }), ending)
}

func (f *reportFlags) emit(cmd *cobra.Command, render func(io.Writer) error) error {
	out, finish := cmd.OutOrStdout(), func() error { return nil }
	if f.output != "" {
		file := &lateFile{path: f.output}
		out, finish = file, file.Close
	}
	buffered := bufio.NewWriter(out)
	err := cmp.Or(render(buffered), buffered.Flush(), finish())
	if errors.Is(err, history.ErrDamaged) {
		return input.Bad(err)
	}
	return err
}

// lateFile is created at its first write, so that a report which cannot be made leaves an earlier file alone.
type lateFile struct {
	path string
	file *os.File
}

func (f *lateFile) Write(p []byte) (n int, err error) {
	if f.file == nil {
		if f.file, err = os.Create(f.path); err != nil {
			return 0, input.Errorf("--output", "%v", err)
		}
	}
	return f.file.Write(p)
}

func (f *lateFile) Close() error {
	if f.file == nil {
		return nil
	}
	return f.file.Close()
}
