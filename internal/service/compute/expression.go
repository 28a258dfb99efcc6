package compute

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/internal/parse"
	"seckillctl/internal/service/request"
	"seckillctl/internal/service/secrets"
)

// An expression has no loops, so it runs each of its nodes at most once. These limits bound the rest.
const (
	maxLength = 2000
	maxNodes  = 200
	maxBytes  = 64 << 10 // of a result, and of what is built on the way to it
)

var errTooLarge = fmt.Errorf("it builds more than %d KiB", maxBytes>>10)

type expression struct {
	program  *vm.Program
	operands []operand
	kind     request.Kind // of the result
}

// operand is a variable that an expression reads.
type operand struct {
	name string // in the program, where it cannot clash with a function's
	slot request.Slot
	kind request.Kind
}

func (e *expression) uses(slot request.Slot) bool {
	return slices.ContainsFunc(e.operands, func(o operand) bool { return o.slot == slot })
}

func compileExpression(c *parse.Context, key, text string, scope *request.Scope) (e expression) {
	if len(text) > maxLength {
		c.Problemf(key, "an expression has at most %d characters; split it into several values", maxLength)
		return e
	}
	if parse.Placeholder.MatchString(text) {
		c.Problemf(key, `in an expression, write name in place of {{name}}, and env("NAME") in place of ${NAME}`)
		return e
	}
	tree, err := parser.Parse(text)
	if err != nil {
		c.Problemf(key, "the expression does not compile: %v", plain(err))
		return e
	}
	check := &checker{Context: c, key: key, scope: scope, patches: map[file.Location]ast.Node{}}
	if check.walk(tree.Node); check.failed {
		return e
	}
	e.operands = check.operands
	sample := func(request.Slot) string { return "1" }
	env := map[string]any{}
	_ = e.fill(env, sample) // every kind can read the sample
	options := []expr.Option{expr.Env(env), expr.MaxNodes(maxNodes), expr.Optimize(false), expr.Patch(check)}
	if e.program, err = expr.Compile(text, append(options, functionOptions...)...); err != nil {
		c.Problemf(key, "the expression does not compile: %s", c.Secrets.Mask(plain(err).Error()))
		return e
	}
	// Only an error that no variable's value can have caused is sure to come in the run too.
	e.kind = kinds[e.program.Node().Type().Kind()]
	_, err = e.evaluate(sample)
	if errors.Is(err, errTooLarge) || errors.Is(err, errNotText) || err != nil && e.operands == nil {
		c.Problemf(key, "the expression cannot be computed: %s", c.Secrets.Mask(err.Error()))
	}
	return e
}

var kinds = map[reflect.Kind]request.Kind{
	reflect.Int: request.Whole, reflect.Int64: request.Whole, reflect.Float64: request.Fraction,
	reflect.Bool: request.Truth,
}

// checker refuses what is not offered, and binds the variables and the environment.
type checker struct {
	*parse.Context
	key   string
	scope *request.Scope

	operands []operand
	patches  map[file.Location]ast.Node
	failed   bool
}

type visitor func(node *ast.Node)

func (v visitor) Visit(node *ast.Node) { v(node) }

func (c *checker) refusef(format string, args ...any) {
	c.Problemf(c.key, format, args...)
	c.failed = true
}

func (c *checker) walk(root ast.Node) {
	var names []*ast.IdentifierNode
	ast.Walk(&root, visitor(func(node *ast.Node) {
		switch n := (*node).(type) {
		case *ast.IdentifierNode:
			names = append(names, n)
		case *ast.BuiltinNode:
			c.checkFunction(n.Name)
		case *ast.CallNode:
			if callee, isName := n.Callee.(*ast.IdentifierNode); isName {
				names = slices.DeleteFunc(names, func(name *ast.IdentifierNode) bool { return name == callee })
				c.checkCall(callee.Value, n)
			}
		case *ast.VariableDeclaratorNode:
			c.refusef("let is not offered; compute that value under a name of its own")
		case *ast.BinaryNode:
			if n.Operator == ".." {
				c.refusef("ranges are not offered, since an expression must do little work")
			}
		}
	}))
	for _, name := range names {
		if !c.failed {
			c.bind(name)
		}
	}
}

func (c *checker) checkFunction(name string) {
	if offered := functionNames(); !slices.Contains(offered, name) {
		c.refusef("%s", input.Unknown("function", name, offered))
	}
}

// checkCall reads the environment now, so that a missing name is found before the load.
func (c *checker) checkCall(function string, call *ast.CallNode) {
	if c.checkFunction(function); function != "env" {
		return
	}
	var name *ast.StringNode
	if len(call.Arguments) == 1 {
		name, _ = call.Arguments[0].(*ast.StringNode)
	}
	if name == nil {
		c.refusef(`env takes one name in quotes, as in env("SHOP_KEY")`)
		return
	}
	value, set := c.LookupEnv(c.key, name.Value)
	if c.failed = c.failed || !set; len(value) >= secrets.ShortestToken {
		c.Secrets.Add(value)
	}
	c.patches[name.Location()] = &ast.StringNode{Value: value}
}

func (c *checker) bind(written *ast.IdentifierNode) {
	name := strings.ToLower(written.Value)
	slot, known := c.scope.Use(c.Context, c.key, written.Value)
	if c.failed = c.failed || !known; known {
		o := operand{"{{" + name + "}}", slot, c.scope.Kind(slot)}
		if c.patches[written.Location()] = (&ast.IdentifierNode{Value: o.name}); !slices.Contains(c.operands, o) {
			c.operands = append(c.operands, o)
		}
	}
}

// Visit puts the bindings into the tree that is compiled.
func (c *checker) Visit(node *ast.Node) {
	if patch := c.patches[(*node).Location()]; reflect.TypeOf(patch) == reflect.TypeOf(*node) {
		ast.Patch(node, patch)
	}
}

// machine is what one evaluation needs, and the next can use again.
type machine struct {
	vm  vm.VM
	env map[string]any
}

var machines = sync.Pool{New: func() any { return &machine{vm.VM{MemoryBudget: maxBytes}, map[string]any{}} }}

func (e *expression) evaluate(valueOf func(request.Slot) string) (string, error) {
	m := machines.Get().(*machine)
	defer machines.Put(m)
	clear(m.env)
	if err := e.fill(m.env, valueOf); err != nil {
		return "", err
	}
	result, err := m.vm.Run(e.program, m.env)
	if err != nil {
		return "", plain(err)
	}
	return textOf(result)
}

func (e *expression) fill(env map[string]any, valueOf func(request.Slot) string) (err error) {
	for _, o := range e.operands {
		switch text := valueOf(o.slot); o.kind {
		case request.Whole:
			env[o.name], err = strconv.Atoi(text)
		case request.Fraction:
			env[o.name], err = strconv.ParseFloat(text, 64)
		case request.Truth:
			env[o.name], err = strconv.ParseBool(text)
		default:
			env[o.name] = text
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// plain leaves out the library's drawing of the source, which takes several lines.
func plain(err error) error {
	located, ok := errors.AsType[*file.Error](err)
	switch {
	case !ok:
		return err
	case errors.Is(err, errTooLarge) || strings.Contains(located.Message, "memory budget exceeded"):
		return errTooLarge
	}
	return fmt.Errorf("%s, at character %d", located.Message, located.From+1)
}
