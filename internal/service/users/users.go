// Package users holds the buyers of a run.
package users

import "seckillctl/internal/service/target"

type (
	// Want says how many buyers a run needs.
	Want = target.Want
	// List is the buyers that a file offers.
	List = target.List
)
