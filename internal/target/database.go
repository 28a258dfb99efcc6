package target

import (
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // registers the driver
)

func (c *compiler) openDatabase(address string) (*sql.DB, error) {
	path, isSQLite := strings.CutPrefix(address, "sqlite:")
	if !isSQLite {
		return nil, errors.New("the address must start with sqlite:")
	}
	path, err := filepath.Abs(c.beside(strings.TrimPrefix(path, "//")))
	if err != nil {
		return nil, err
	}
	file := url.URL{Scheme: "file", Path: path, RawQuery: "mode=ro&_pragma=busy_timeout(2000)&_pragma=query_only(1)"}
	return sql.Open("sqlite", file.String())
}
