package reports

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"syscall"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/platform/input"
)

const useRecheck = "`seckillctl report --recheck` creates it again from the history"

// Open reads the report that a run stored. If the run crashed before writing one, or its evidence has changed since it
// was judged, Open judges what is there. A report that contradicts its own verdict is refused.
func Open(dir string) (*Report, error) {
	report, err := readStored(dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return Recheck(dir)
	} else if err != nil {
		return nil, err
	}
	if now := (runfolder.Folder{Dir: dir}).Checksum(); now != "" && now != report.Run.Checksum {
		return Recheck(dir)
	}
	if err := report.judged().Contradiction(); err != nil {
		return nil, input.Errorf(runfolder.Folder{Dir: dir}.Path(runfolder.Report),
			"the report was edited or is damaged: %v; "+useRecheck, err)
	}
	report.judged().SetFolder(runfolder.Folder{Dir: dir})
	return report, nil
}

func readStored(dir string) (*Report, error) {
	path := runfolder.Folder{Dir: dir}.Path(runfolder.Report)
	stored, err := input.ReadFile(path, runfolder.MaxJSONBytes)
	if err != nil {
		return nil, err
	}
	var report Report
	err = json.Unmarshal(stored, &report) // fills the version even if a later format's other fields do not fit
	switch {
	case report.FormatVersion > FormatVersion:
		return nil, runfolder.Folder{Dir: dir}.CheckVersion(report.FormatVersion)
	case err != nil:
		return nil, input.Errorf(path, "the report is damaged (%v); "+useRecheck, err)
	case report.FormatVersion < 1 || report.judged().RequireVerdict() != nil:
		return nil, input.Errorf(path, "the report is damaged: it has no version or no verdict; "+useRecheck)
	}
	return &report, nil
}

// Save writes report.json, report.html, junit.xml and latency.hlog into dir, which must exist. It copies no evidence.
// A report that came from Open needs the history in its own folder, because latency.hlog is made from that.
func (r *Report) Save(dir string) error {
	intervals, err := r.judged().Intervals()
	if err != nil {
		return fmt.Errorf("cannot save the report: %w", err)
	}
	folder := runfolder.Folder{Dir: dir}
	err = folder.Write(runfolder.Latency, func(w io.Writer) error { return intervals.WriteLog(w, r.Run.Started) })
	if err != nil {
		return err
	}
	// report.json comes last, so a folder that has it is complete.
	for _, file := range []string{runfolder.HTML, runfolder.JUnit, runfolder.Report} {
		if err := folder.Write(file, func(w io.Writer) error { return r.Render(w, FormatOf(file)) }); err != nil {
			return err
		}
	}
	return nil
}
