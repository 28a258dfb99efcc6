package targetfile

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/internal/parse"
	"seckillctl/internal/service/logins"
)

// KeepLogins says how logins are kept between runs.
type KeepLogins struct {
	File  logins.File
	Check *Step  // which succeeds only for a buyer who is logged in
	Where string // the file and the line
}

func (c compiler) compileKeepLogins(file fileSpec) *KeepLogins {
	const key = "keep_logins"
	spec := file.KeepLogins
	if spec == nil {
		return nil
	}
	if len(file.Login) == 0 {
		c.Problemf(key, "the file has no login to keep; add login, or remove this key")
	}
	if spec.Lasts <= 0 {
		c.Problemf(key+".lasts", "say how long the service accepts a login, as in lasts: 30m")
	}
	for name, capture := range spec.Capture {
		if !strings.EqualFold(name, "user") || capture.IsSet() {
			c.Problemf(key+".capture."+name, "the check can only capture user from its reply, to compare it with the buyer's id")
		} else {
			c.file.Scope.Use(c.Context, key+".capture."+name, name)
		}
	}
	check := c.compileReading(key, stepSpec{Compute: spec.Compute, Request: spec.Request, Capture: spec.Capture},
		spec.Outcomes)
	if !check.Reply.Gives(history.Won) {
		c.Problemf(key+".outcomes", "no rule says what a buyer who is logged in gets; add one such as {is: ok, status: 200}")
	}
	return &KeepLogins{
		File:  logins.File{Service: c.hashService(file), Steps: hashLogin(file), Lasts: spec.Lasts.Std()},
		Check: check, Where: c.Where(key),
	}
}

// hashService keeps a login from being sent to any service but the one that gave it.
func (c compiler) hashService(file fileSpec) string {
	path, _ := filepath.Abs(c.Path) // fails only without a working folder, and the addresses remain
	if c.file.StartsParts() {       // whose ports differ from run to run
		return hash(path, expandEnvironment(strings.Join(file.URL, " ")))
	}
	addresses := []string{c.PathPrefix}
	for _, endpoint := range c.Endpoints {
		addresses = append(addresses, fmt.Sprint(endpoint.Address, endpoint.TLS != nil))
	}
	return hash(path, addresses)
}

// lineNumber changes whenever a line is added above the steps.
var lineNumber = regexp.MustCompile(`"Line":\d+`)

func hashLogin(file fileSpec) string {
	steps, _ := json.Marshal(file.Login) // texts and numbers always encode
	return hash(expandEnvironment(lineNumber.ReplaceAllString(string(steps), "")), file.Cookies)
}

// expandEnvironment leaves the variables of the parts out.
func expandEnvironment(text string) string {
	return parse.Placeholder.ReplaceAllStringFunc(text, func(written string) string {
		return written + os.Getenv(parse.Placeholder.FindStringSubmatch(written)[2])
	})
}

func hash(values ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", values))
	return hex.EncodeToString(sum[:16])
}
