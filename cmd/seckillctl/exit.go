package main

import (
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

// exitError ends the program with a code. Any other error is bad input, which covers cobra's own.
type exitError struct {
	code    int
	message string
}

func (e exitError) Error() string { return e.message }

func exitFor(err error) (code int, message string) {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code, exit.message
	}
	if err != nil {
		return exitBadInput, err.Error()
	}
	return exitPass, ""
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

// cannotRun blames the machine or the target, unless err is about the user's files.
func cannotRun(err error) error {
	if _, badInput := errors.AsType[input.Problems](err); err == nil || badInput {
		return err
	}
	return exitError{exitCannotRun, err.Error()}
}

func explainFlagError(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return fmt.Errorf("%w; the nearest is --%s, and `%s --help` lists them all", err, input.Nearest(unknown.GetSpecifiedName(), names), cmd.CommandPath())
}
