// Package logins keeps the buyers' logins from one run to the next, in a file that only its owner can read.
// It does not know whether a login still works.
package logins

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"seckillctl/internal/service/browser"
)

// Login is what the login steps gave one buyer.
type Login struct {
	Made    time.Time         `json:"made"`
	Values  map[string]string `json:"values,omitempty"` // by the variable's name
	Cookies []browser.Cookie  `json:"cookies,omitempty"`
}

// Logins are by a hash of the buyer's id and credentials.
type Logins map[string]Login

// File is where the logins of one service are kept.
type File struct {
	Service string        // a hash, which names the file
	Steps   string        // a hash of the login steps; what other steps made is not used
	Lasts   time.Duration // how long the service accepts a login
}

type stored struct {
	Steps  string `json:"steps"`
	Logins Logins `json:"logins"`
}

// Path is in the user's cache folder, so that it is neither committed nor shared along with a run.
func (f File) Path() (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "seckillctl", "logins", f.Service+".json"), err
}

// Read returns the logins that last until the given time. A file that is missing or damaged has none.
func (f File) Read(until time.Time) Logins {
	path, err := f.Path()
	if err != nil {
		return nil
	}
	var all stored
	if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &all) != nil || all.Steps != f.Steps {
		return nil
	}
	now := time.Now()
	maps.DeleteFunc(all.Logins, func(_ string, login Login) bool {
		return login.Made.After(now) || login.Made.Add(f.Lasts).Before(until)
	})
	return all.Logins
}

// Add stores logins beside those of the other buyers. If two shards write at the same moment the later one wins, which
// only costs the other's buyers a login.
func (f File) Add(logins Logins) error {
	all := stored{f.Steps, Logins{}}
	maps.Copy(all.Logins, f.Read(time.Now()))
	maps.Copy(all.Logins, logins)
	if err := f.write(all); err != nil {
		return fmt.Errorf("the logins cannot be kept: %w; make the cache folder writable, or remove keep_logins", err)
	}
	return nil
}

func (f File) write(all stored) error {
	path, err := f.Path()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "new-") // with the mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(all), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
