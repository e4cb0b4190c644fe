package main

import (
	"bufio"
	"context"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/staged-installer/installer/internal/report"
)

// flushProgress lets something else be printed before more progress comes.
func (a *app) flushProgress() {
	a.progress.Close()
	a.progress = report.NewProgress(a.err)
}

// ask returns the line that the user types. Verb says what --yes would do without a terminal.
func (a *app) ask(ctx context.Context, question, verb string) (string, error) {
	if file, isFile := a.stdin.(*os.File); !isFile || !term.IsTerminal(int(file.Fd())) {
		return "", badInput("there is no terminal to ask on; add --yes to %s", verb)
	}
	a.err.Line("%s", question)
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.stdin).ReadString('\n')
		typed <- strings.TrimSpace(line)
	}()
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case answer := <-typed:
		return answer, nil
	}
}

// confirm returns nil only for a yes.
func (a *app) confirm(ctx context.Context, question, verb string) error {
	answer, err := a.ask(ctx, question+" [y/N]", verb)
	if err == nil && !slices.Contains([]string{"y", "yes"}, strings.ToLower(answer)) {
		return badInput("nothing was changed")
	}
	return err
}
