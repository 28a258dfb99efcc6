package jsonpath

var (
	ErrPathSearch   = errPathSearch
	ErrPathFilter   = errPathFilter
	ErrPathSeveral  = errPathSeveral
	ErrPathFunction = errPathFunction
	ErrPathStep     = errPathStep
)
