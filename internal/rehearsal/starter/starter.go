// Package starter writes the commented files from which users start their own.
package starter

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"seckillctl/internal/platform/input"
	"seckillctl/schemas"
)

// The names of the files to edit.
const (
	Scenario = "scenario.yaml"
	Target   = "target.yaml"
)

//go:embed scenario.yaml target.yaml
var templates embed.FS

var files = []struct {
	from fs.FS
	name string
}{{templates, Scenario}, {templates, Target}, {schemas.Files, schemas.Scenario}, {schemas.Files, schemas.Target}}

// Write puts the files and their schemas into dir, which it makes if need be, and returns their paths.
// It writes all of them or none, and never over anything.
func Write(dir string) (paths []string, err error) { return WriteDraft(dir, nil) }

// WriteDraft is Write with a drafted target file, unless that is nil, in place of the template.
func WriteDraft(dir string, target []byte) (paths []string, err error) {
	var taken input.Problems
	for _, file := range files {
		path := filepath.Join(dir, file.name)
		if _, err := os.Lstat(path); err == nil {
			taken = append(taken, input.Problem{Where: path,
				Message: "it exists already, so nothing was written; move it away, or name another folder"})
		}
		paths = append(paths, path)
	}
	if taken != nil {
		return nil, taken
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, input.Errorf(dir, "cannot make the folder: %v; name another", errors.Unwrap(err))
	}
	for i, file := range files {
		text, err := fs.ReadFile(file.from, file.name)
		if file.name == Target && target != nil {
			text = target
		}
		if err == nil {
			err = writeNew(paths[i], text)
		}
		if err != nil {
			for _, written := range paths[:i] {
				err = errors.Join(err, os.Remove(written))
			}
			return nil, input.Errorf(dir, "nothing was written: %v; name another folder", err)
		}
	}
	return paths, nil
}

func writeNew(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
