package shards

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/targetfile"
	"seckillctl/internal/service/users"
	"seckillctl/scenarios"
)

// Set is the folders of one run's shards, which it only reads. Their requests stay on disk.
type Set struct {
	Scenario scenarios.Scenario
	Run      history.Run    // as the first shard recorded it
	Roster   history.Roster // with the user ids that every shard's logins gave

	members []*member // by index; nil for one that is missing
	first   *member   // of those that started
}

type member struct {
	*history.History
	name     string // as the user wrote it
	folder   runfolder.Folder
	scenario scenarios.Scenario
}

// Open reads the folders, and refuses any that is not another shard of the same run.
func Open(dirs []string) (*Set, error) {
	s := &Set{}
	var earliest *member
	for _, dir := range dirs {
		m, err := openMember(dir)
		if err != nil {
			return nil, err
		}
		if earliest == nil {
			earliest, s.members = m, make([]*member, m.Shard.Count)
		}
		if difference := m.otherRunThan(earliest); difference != "" {
			return nil, input.Errorf(dir, "this is a shard of another run than %s: %s; merge the folders of one run",
				earliest.name, difference)
		}
		if twin := s.members[m.Shard.Index]; twin != nil {
			return nil, input.Errorf(dir, "this is shard %s, and so is %s; name each shard once",
				m.Shard.Part, twin.name)
		}
		s.members[m.Shard.Index] = m
		if err := s.admit(m); err != nil {
			return nil, err
		}
	}
	if s.first == nil {
		return nil, input.Errorf("--merge", "none of these shards started its load, so there is nothing to merge; "+
			"`seckillctl report %s` says why", dirs[0])
	}
	if err := users.RequireDistinct(s.Roster.Names); err != nil {
		return nil, input.Errorf("--merge", "%v", err)
	}
	s.first = s.started()[0]
	s.Scenario, s.Run = s.first.scenario, s.first.Run
	return s, nil
}

func openMember(dir string) (m *member, err error) {
	m = &member{name: dir}
	// The merged folder may become runs/latest, which must not change what a name stands for.
	if m.folder.Dir, err = resolve(dir); err != nil {
		return nil, input.Errorf(dir, "there is no such run folder; name those that the shards wrote")
	}
	if m.History, err = history.Open(m.folder.Path(runfolder.History)); err != nil {
		if _, opening := errors.AsType[*fs.PathError](err); opening {
			return nil, input.Errorf(dir, "this is not a shard's folder: %v; name those that the shards wrote", err)
		}
		return nil, err
	}
	switch {
	case m.Merge != nil:
		return nil, input.Errorf(dir, "this run is merged already; "+
			"show it with `seckillctl report`, or name only its shards")
	case m.Shard == nil:
		return nil, input.Errorf(dir, "this run is not a shard; name only folders of runs that had --shard")
	}
	m.scenario, _, err = scenarios.Load(m.folder.Path(runfolder.Scenario))
	return m, err
}

func resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func (m *member) otherRunThan(other *member) string {
	switch mine, theirs := m.Shard, other.Shard; {
	case !mine.StartAt.Equal(theirs.StartAt):
		return fmt.Sprintf("it started at %s, not %s",
			mine.StartAt.UTC().Format(time.RFC3339Nano), theirs.StartAt.UTC().Format(time.RFC3339Nano))
	case mine.Count != theirs.Count:
		return fmt.Sprintf("it is one of %d, not of %d", mine.Count, theirs.Count)
	}
	return ""
}

// admit holds a shard to the others in what is settled only once it has started, and takes over its buyers' ids.
func (s *Set) admit(m *member) error {
	if !m.Shard.Started {
		return nil
	}
	if s.first == nil {
		s.first, s.Roster = m, m.Roster
		s.Roster.Names = slices.Clone(m.Roster.Names)
	}
	var difference string
	switch first := s.first; {
	case m.Run.Version != first.Run.Version:
		difference = fmt.Sprintf("another seckillctl (%s, not %s)", m.Run.Version, first.Run.Version)
	case !reflect.DeepEqual(m.scenario, first.scenario):
		difference = fmt.Sprintf("another scenario (compare their %s)", runfolder.Scenario)
	case m.Shard.Users != first.Shard.Users || m.Shard.Split != first.Shard.Split ||
		m.Roster.Count != s.Roster.Count || len(m.Roster.Names) != len(s.Roster.Names):
		difference = "another list of buyers"
	case m.Shard.Lead != first.Shard.Lead:
		difference = "another setup or --lead"
	}
	if difference != "" {
		return input.Errorf(m.name, "this shard had %s than %s; "+
			"give every shard the same program, files and flags, and run again", difference, s.first.name)
	}
	for buyer, name := range m.Roster.Names {
		s.Roster.Names[buyer] = cmp.Or(s.Roster.Names[buyer], name)
	}
	m.Roster.Names = nil // or memory would follow buyers times shards
	return nil
}

func (s *Set) started() []*member {
	return slices.DeleteFunc(slices.Clone(s.members), func(m *member) bool { return m == nil || !m.Shard.Started })
}

// Count is how many shards the run had.
func (s *Set) Count() int { return len(s.members) }

// StartAt is when the load started.
func (s *Set) StartAt() time.Time { return s.first.Shard.StartAt }

// AllEnded reports whether every shard is known to have ended. One whose history is cut short may still be writing it.
func (s *Set) AllEnded() bool {
	return !slices.ContainsFunc(s.members, func(m *member) bool { return m == nil || !m.Complete })
}

// Encloses reports whether a path, which need not exist yet, lies in a shard's folder.
func (s *Set) Encloses(path string) bool {
	path, _ = filepath.Abs(path) // if that fails, so does writing there
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		resolved, err := resolve(path)
		isThere := func(m *member) bool { return m != nil && m.folder.Dir == resolved }
		if err == nil && slices.ContainsFunc(s.members, isThere) {
			return true
		}
	}
	return false
}

// requireProbes refuses a target file that would see less than a shard's did.
func (s *Set) requireProbes(file *targetfile.File) error {
	for _, m := range s.started() {
		for _, key := range m.Shard.Probes {
			if !slices.Contains(file.ProbeKeys(), key) {
				return input.Errorf(file.Path, "it lacks %s, which %s had; "+
					"merge with a target file that has every probe of the shards", key, m.name)
			}
		}
	}
	return nil
}
