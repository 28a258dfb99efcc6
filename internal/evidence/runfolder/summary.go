package runfolder

import "os"

// The entries of a comparison's folder, beside its Scenario and a run folder for each strategy.
const (
	Comparison         = "compare.json"
	ComparisonHTML     = "compare.html"
	ComparisonMarkdown = "compare.md"
)

// The entries of a capacity search's folder, beside its Scenario and a run folder for each step.
const (
	Capacity         = "capacity.json"
	CapacityHTML     = "capacity.html"
	CapacityMarkdown = "capacity.md"
)

// The entries of a hunt's folder, beside its HTML and JUnit. Each trial's run folder also holds a Trial.
const (
	Hunt     = "hunt.json"
	Trials   = "trials"
	Findings = "findings"
	Trial    = "trial.json"
)

// Summary is the entry Comparison, Capacity or Hunt if the folder holds several runs, and "" if not.
func (f Folder) Summary() string {
	for _, name := range []string{Comparison, Capacity, Hunt} {
		if _, err := os.Stat(f.Path(name)); err == nil {
			return name
		}
	}
	return ""
}

// Runs are the run folders beside a Summary.
func (f Folder) Runs() (runs []Folder) {
	if f.Summary() == "" {
		return nil
	}
	if f.Summary() == Hunt {
		f.Dir = f.Path(Trials)
	}
	inside, _ := os.ReadDir(f.Dir) // what cannot be listed holds no run to show
	for _, entry := range inside {
		if entry.IsDir() {
			runs = append(runs, Folder{f.Path(entry.Name())})
		}
	}
	return runs
}
