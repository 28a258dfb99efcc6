package plan

import (
	"fmt"
	"io"

	"seckillctl/internal/service/targetfile"
)

// Target names the user's own service.
type Target struct {
	Path         string
	AllowedHosts []string
}

// Load reads the target file.
func (t Target) Load() (*targetfile.File, error) { return targetfile.Load(t.Path, t.AllowedHosts) }

// Flags writes the options as they would be typed.
func (t Target) Flags() (words []string) {
	if t.Path != "" {
		words = []string{"--target", t.Path}
	}
	for _, host := range t.AllowedHosts {
		words = append(words, "--allow-host", host)
	}
	return words
}

// WarnOfProbes repeats what doctor says about the probes of a file, which may be nil, for those who never run doctor.
func WarnOfProbes(w io.Writer, file *targetfile.File) {
	if file == nil {
		return
	}
	if warning := file.OrdersWarning(); warning != nil {
		fmt.Fprintf(w, "In the orders query, %s; %s.\n", warning.Found, warning.Advice)
	}
}
