package judge

import (
	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/judge/measure"
)

// source leads from a report back to the evidence, for what report.json does not hold. At most one field is set.
type source struct {
	analysis *analysis         // the report was just made from it
	folder   *runfolder.Folder // the report was read from it
}

// SetFolder tells a report that was read from its file where its evidence is.
func (r *Report) SetFolder(folder runfolder.Folder) { r.source = source{folder: &folder} }

// Evidence is what the report was judged from.
func (r *Report) Evidence() (runfolder.Evidence, error) {
	if r.source.analysis != nil {
		return r.source.analysis.Evidence, nil
	}
	return r.source.folder.Evidence()
}

// Intervals is the latency over time, at the full precision that latency.hlog has.
func (r *Report) Intervals() *measure.Intervals { return r.source.analysis.figures.Intervals }
