package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"seckillctl/internal/platform/input"
	"seckillctl/reports"
)

const (
	exitPass         = 0
	exitFail         = 1
	exitBadInput     = 2
	exitInconclusive = 3
	exitCannotRun    = 4
)

// exitError is a result that has an exit code of its own, such as a verdict. Its message may be empty.
type exitError struct {
	code    int
	message string
}

func (e exitError) Error() string { return e.message }

// exitFor goes by the error's type. Only an error that is known to be about the input may say that nothing started.
func exitFor(err error) (code int, message string) {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code, exit.message
	}
	switch {
	case err == nil:
		return exitPass, ""
	case input.IsBad(err):
		return exitBadInput, err.Error()
	}
	return exitCannotRun, err.Error()
}

// execute runs the command that the arguments name. Cobra's errors have no type, but they all come before the command's
// own code, and are all about the command line.
func execute(ctx context.Context, root *cobra.Command) error {
	began := false
	for _, cmd := range root.Commands() {
		run := cmd.RunE
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			began = true
			return run(cmd, args)
		}
	}
	err := root.ExecuteContext(ctx)
	if !began {
		return input.Bad(err)
	}
	return err
}

func exitWith(verdict reports.Verdict) error {
	switch verdict {
	case reports.Pass:
		return nil
	case reports.Fail:
		return exitError{code: exitFail}
	}
	return exitError{code: exitInconclusive}
}

func exitAfter(comparison *reports.Comparison) error {
	switch comparison.Status {
	case reports.Complete:
		return nil
	case reports.Broken:
		return errors.New("not every strategy could run; the comparison says why")
	}
	return exitError{code: exitInconclusive}
}

func explainFlagError(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return fmt.Errorf("%w; the nearest is --%s, and `%s --help` lists them all",
		err, input.Nearest(unknown.GetSpecifiedName(), names), cmd.CommandPath())
}
