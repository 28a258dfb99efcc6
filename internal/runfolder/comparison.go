package runfolder

import (
	"os"
	"path/filepath"
)

// The entries of a comparison's folder, beside its Scenario and a run folder for each strategy.
const (
	Comparison         = "compare.json"
	ComparisonHTML     = "compare.html"
	ComparisonMarkdown = "compare.md"
)

// CreateComparison is Create for a folder that is to hold a run of each strategy.
func CreateComparison(out, scenarioName string, strategies []string) (Folder, error) {
	if out != "" {
		for _, strategy := range strategies {
			if err := requireVacant(filepath.Join(out, strategy)); err != nil {
				return Folder{}, err
			}
		}
	}
	return Create(out, "compare-"+scenarioName)
}

// IsComparison reports whether the folder holds a comparison, and not one run.
func (f Folder) IsComparison() bool {
	_, err := os.Stat(f.Path(Comparison))
	return err == nil
}

// Runs are the run folders of a comparison.
func (f Folder) Runs() (runs []Folder) {
	if !f.IsComparison() {
		return nil
	}
	inside, _ := os.ReadDir(f.Dir) // what cannot be listed holds no run to show
	for _, entry := range inside {
		if entry.IsDir() {
			runs = append(runs, Folder{f.Path(entry.Name())})
		}
	}
	return runs
}
