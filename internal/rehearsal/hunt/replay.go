package hunt

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/judge/finding"
	"seckillctl/internal/platform/input"
)

// replay is the content of trial.json: all that is needed to run a trial again.
type replay struct {
	FormatVersion int             `json:"format_version"`
	Call          finding.Call    `json:"call"`
	Kind          finding.Kind    `json:"kind"`
	Variant       finding.Variant `json:"variant,omitempty"`
	HoldsCall     bool            `json:"holds_call,omitempty"`
}

func writeReplay(folder runfolder.Folder, r replay) error {
	return folder.Write(runfolder.Trial, func(w io.Writer) error { return json.NewEncoder(w).Encode(r) })
}

func readReplay(dir string) (*replay, error) {
	const advice = "name the folder of a finding, such as runs/latest/findings/1"
	folder := runfolder.Folder{Dir: dir}
	stored, err := input.ReadFile(folder.Path(runfolder.Trial), input.MaxYAMLBytes)
	if err != nil {
		return nil, input.Errorf("--replay", "%v; "+advice, err)
	}
	var r replay
	err = json.Unmarshal(stored, &r)
	if newer := folder.CheckVersion(r.FormatVersion); newer != nil {
		return nil, input.Bad(newer)
	}
	if err != nil || !slices.Contains(finding.Kinds, r.Kind) || r.Call.Occurrence < 1 {
		return nil, input.Errorf(folder.Path(runfolder.Trial), "the file is damaged; "+advice)
	}
	return &r, nil
}

// among returns the trial to replay, or a doubt if the service no longer makes its call.
func (r *replay) among(h *finding.Hunt, planned []finding.Trial) (trials []finding.Trial, doubt string) {
	at := slices.IndexFunc(h.Calls, func(c finding.Call) bool { return isSame(c, r.Call) })
	// A COMMIT is known by a statement of its transaction, which a fix may well change.
	alike := slices.DeleteFunc(slices.Clone(h.Calls), func(c finding.Call) bool {
		c.Within = r.Call.Within
		return !isSame(c, r.Call)
	})
	if at < 0 && len(alike) == 1 {
		at = alike[0].ID - 1
	}
	// A fix may have made a crash before the call needless to plan, and it is still the moment to try.
	if at >= 0 && slices.ContainsFunc(planned, func(t finding.Trial) bool {
		return t.Call == at+1 && t.Kind == r.Kind && t.HoldsCall == r.HoldsCall &&
			(t.Variant == r.Variant || r.Variant == finding.Before)
	}) {
		return []finding.Trial{{
			Call: at + 1, Kind: r.Kind, Variant: r.Variant, HoldsCall: r.HoldsCall,
			Result: finding.Result{Status: finding.NotRun},
		}}, ""
	}
	return nil, fmt.Sprintf("the %s no longer has this call from %s to %s, or has it in another transaction: %s; "+
		"run a whole hunt instead", r.Call.Action, r.Call.From, r.Call.To, r.Call.Statement)
}
