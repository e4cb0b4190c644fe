package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/report"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/state"
)

// The exit codes are a contract with scripts and with a Job's podFailurePolicy.
const (
	exitDone     = 0
	exitFailed   = 1 // a retry may help
	exitBadInput = 2 // no retry will help, and nothing was written
	exitProblem  = 3 // there are changes or findings to look at
)

// exitError is an error with its exit code. Err is nil if the output has said it all.
type exitError struct {
	code int
	err  error
}

func (e exitError) Error() string { return fmt.Sprint(e.err) }
func (e exitError) Unwrap() error { return e.err }

func badInput(format string, args ...any) error {
	return exitError{exitBadInput, fmt.Errorf(format, args...)}
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	_, bad := errors.AsType[load.BadInput](err)
	if _, refused := errors.AsType[check.Refusal](err); refused || bad || errors.Is(err, state.ErrNewerFormat) {
		return exitBadInput
	}
	if err != nil {
		return exitFailed
	}
	return exitDone
}

// withUnwritten makes a failure of any command whose results did not reach their reader. Bad input stays that.
func withUnwritten(err, unwritten error) error {
	code := exitFailed
	if exitCode(err) == exitBadInput {
		code = exitBadInput
	}
	if exit, ok := errors.AsType[exitError](err); (ok && exit.err == nil) || errors.Is(err, unwritten) {
		err = nil
	}
	return exitError{code, errors.Join(err, fmt.Errorf("the results could not be written: %w", unwritten))}
}

// resultsError sums up passes. It is bad input only if all that failed were refused and none wrote.
func resultsError(results []*rollout.Result) error {
	var errs []error
	code := exitDone
	for _, result := range results {
		if result.Err == nil {
			continue
		}
		if code != exitFailed && !errors.Is(result.Err, rollout.ErrHeldBack) {
			code = exitCode(result.Err)
		}
		if len(results) > 1 {
			errs = append(errs, fmt.Errorf("release %s: %w", result.Release, result.Err))
		} else {
			errs = append(errs, result.Err)
		}
		if undo := result.RolledBack; undo != nil && undo.Err != nil {
			errs = append(errs, fmt.Errorf("the rollback failed too: %w", undo.Err))
		}
	}
	if code == exitDone {
		return nil
	}
	if slices.ContainsFunc(results, func(result *rollout.Result) bool { return len(result.Changes) > 0 }) {
		code = exitFailed
	}
	return exitError{code, errors.Join(errs...)}
}

// writeTerminationLog leaves the cause where kubectl describe shows it.
func (a *app) writeTerminationLog(err error) {
	if a.terminationLog == "" {
		return
	}
	// The kubelet would keep the end of a longer message, and the cause is at its start.
	const longest = 4096
	var text strings.Builder
	printer := report.NewPrinter(&text, a.redactor)
	printer.Error(err)
	printer.Findings(slices.DeleteFunc(a.findings, func(finding check.Finding) bool { return finding.Severity != check.Error }))
	message := strings.ToValidUTF8(text.String()[:min(text.Len(), longest)], "")
	if err := os.WriteFile(a.terminationLog, []byte(message), 0o644); err != nil {
		a.err.Error(err)
	}
}
