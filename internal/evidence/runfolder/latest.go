package runfolder

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Latest is the link to the run that was started last from the working folder.
var Latest = filepath.Join(DefaultParent, "latest")

// ReplaceLatest points Latest at a folder that --out named, so that an older run is not taken for the latest.
// Where there is no link there is no such run, and the working folder is left alone.
func (f Folder) ReplaceLatest() error {
	if link, _ := os.Lstat(Latest); link == nil || sameFile(Latest, f.Dir) {
		return nil
	}
	parent, parentErr := resolve(DefaultParent)
	target, err := resolve(f.Dir)
	if err := errors.Join(parentErr, err); err != nil {
		return err
	}
	if !filepath.IsAbs(f.Dir) { // so that the working folder can be moved
		if target, err = filepath.Rel(parent, target); err != nil {
			return err
		}
	}
	return pointLatestAt(target)
}

// pointLatestAt renames a new link over the old one, which is safe beside another run.
func pointLatestAt(target string) error {
	link := filepath.Join(DefaultParent, ".latest-"+rand.Text())
	if err := os.Symlink(target, link); err != nil {
		return err
	}
	if err := os.Rename(link, Latest); err != nil {
		return errors.Join(err, os.Remove(link))
	}
	return nil
}

// LatestName is the folder that Latest stands for, or Latest if it is no link.
func LatestName() string {
	target, err := os.Readlink(Latest)
	switch {
	case err != nil:
		return Latest
	case filepath.IsAbs(target):
		return target
	}
	return filepath.Join(DefaultParent, target)
}

// Later lists the runs beside this one and under DefaultParent whose history was written after its own.
func (f Folder) Later() (later []Folder) {
	own, err := os.Stat(f.Path(History))
	dir, resolveErr := resolve(f.Dir)
	if err != nil || resolveErr != nil {
		return nil
	}
	var seen []fs.FileInfo
	for _, parent := range []string{DefaultParent, filepath.Dir(dir)} {
		inside, _ := os.ReadDir(parent) // what cannot be listed holds no run to find
		for _, entry := range inside {
			name := filepath.Join(parent, entry.Name())
			if name == Latest {
				name = LatestName()
			}
			for _, run := range append(Folder{name}.Runs(), Folder{name}) {
				history, err := os.Stat(run.Path(History))
				if err == nil && history.ModTime().After(own.ModTime()) &&
					!slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(other, history) }) {
					later, seen = append(later, run), append(seen, history)
				}
			}
		}
	}
	return later
}

func resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, err := os.Stat(b)
	return firstErr == nil && err == nil && os.SameFile(first, second)
}
