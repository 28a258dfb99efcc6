// Package lookup reads one value of a buyer from a store, such as a login code. It only reads, and a variable always
// goes to the store as an argument, never as part of a query's text.
package lookup

import (
	"context"
	"errors"
	"slices"
	"time"

	"seckillctl/internal/service/internal/parse"
	"seckillctl/internal/service/request"
)

const (
	timeout  = 2 * time.Second
	maxBytes = 64 << 10
)

// Spec is the keys of a capture that name a store.
type Spec struct {
	Redis   string   `yaml:"redis"`
	Command []string `yaml:"command"`
	DB      string   `yaml:"db"`
	SQL     string   `yaml:"sql"`
}

// IsSet reports whether the capture has any of the keys.
func (s Spec) IsSet() bool { return s.namesRedis() || s.DB+s.SQL != "" }

func (s Spec) namesRedis() bool { return s.Redis != "" || s.Command != nil }

// Query is a Spec that has been checked. Runs may share it.
type Query struct {
	args []request.Word
	open func() store
}

// store is the connections of one run. Its methods are safe for concurrent use.
type store interface {
	// read gives every value that it finds, or at least the first two.
	read(ctx context.Context, args []any) ([]string, error)
	Close() error
}

// Compile checks the capture at key. It connects to nothing.
func Compile(c *parse.Context, key string, spec Spec, scope *request.Scope) *Query {
	switch {
	case spec.Redis != "" && spec.Command != nil && spec.DB+spec.SQL == "":
		return compileRedis(c, key, spec, scope)
	case spec.DB != "" && spec.SQL != "" && !spec.namesRedis():
		return compileSQL(c, key, spec, scope)
	}
	c.Problemf(key, `give redis and command, or db and sql, as in {redis: "${SHOP_REDIS}", command: [GET, "code:{{user}}"]}`)
	return &Query{}
}

// Uses reports whether the query holds the variable.
func (q *Query) Uses(slot request.Slot) bool {
	return slices.ContainsFunc(q.args, func(arg request.Word) bool { return slices.Contains(arg.Slots(), slot) })
}

// Client sends one Query, as often as a run needs. It is safe for concurrent use.
type Client struct {
	query *Query
	store store
}

// Open makes no connection yet. Close the client at the end.
func (q *Query) Open() *Client { return &Client{q, q.open()} }

// Read returns the value for the buyer in vars, or "" if the store has none. Its error may hold a secret.
func (c *Client) Read(ctx context.Context, vars *request.Vars) (_ string, err error) {
	args := make([]any, len(c.query.args))
	for i, arg := range c.query.args {
		if args[i], err = arg.Render(vars); err != nil {
			return "", err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	switch values, err := c.store.read(ctx, args); {
	case err != nil || len(values) == 0:
		return "", err
	case len(values) > 1:
		return "", errors.New("it gives several values; ask for one, as with ORDER BY and LIMIT 1")
	case len(values[0]) > maxBytes:
		return "", errors.New("the value has more than 64 KiB")
	default:
		return values[0], nil
	}
}

// Close drops the connections.
func (c *Client) Close() { _ = c.store.Close() }
