package judge

import (
	"errors"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/judge/measure"
	"seckillctl/internal/platform/input"
)

// source leads from a report back to the evidence, for what report.json does not hold. At most one field is set.
type source struct {
	analysis *analysis         // the report was just made from it
	folder   *runfolder.Folder // the report was read from it
}

// SetFolder tells a report that was read from its file where its evidence is.
func (r *Report) SetFolder(folder runfolder.Folder) { r.source = source{folder: &folder} }

// Evidence is what the report was judged from. A report that was read from its file reads it from the same folder.
func (r *Report) Evidence() (runfolder.Evidence, error) {
	switch {
	case r.source.analysis != nil:
		return r.source.analysis.Evidence, nil
	case r.source.folder == nil:
		return runfolder.Evidence{}, errors.New("this report has no run folder; get it from reports.Open or Recheck")
	}
	e, err := r.source.folder.Evidence()
	if err == nil && e.Checksum != r.Run.Checksum {
		err = input.Errorf(r.source.folder.Dir, "the history or the audit has changed since the report was opened; "+
			"open it again")
	}
	return e, err
}

// Intervals is the latency over time, at the full precision that latency.hlog has.
func (r *Report) Intervals() (*measure.Intervals, error) {
	a, err := r.analysis()
	if err != nil {
		return nil, err
	}
	return a.figures.Intervals, nil
}

func (r *Report) analysis() (*analysis, error) {
	if r.source.analysis != nil {
		return r.source.analysis, nil
	}
	e, err := r.Evidence()
	if err != nil {
		return nil, err
	}
	return analyse(e)
}
