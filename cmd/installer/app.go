package main

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/report"
	"github.com/staged-installer/installer/internal/rollout"
)

// app is what all commands share.
type app struct {
	stdin    io.Reader
	out, err *report.Printer
	redactor *object.Redactor
	progress *report.Progress
	// report receives all events: the progress display, or the daemon's log.
	report func(apply.Event)
	stderr io.Writer

	connection *genericclioptions.ConfigFlags
	// loginFlags are the names of kubectl's flags, apart from those that choose a context or a namespace.
	loginFlags []string

	args   []string
	flags  *pflag.FlagSet
	typed  commandLine
	output string
	scope  load.Scope

	passes rollout.Passes

	terminationLog string
	// findings are those of the passes, for the termination log.
	findings check.Findings

	// started means that the command line was understood.
	started bool
	// answered means that stdout has its JSON document.
	answered bool
	warned   sync.Map
}

func newApp(stdin io.Reader, stdout, stderr io.Writer) *app {
	redactor := &object.Redactor{}
	return &app{
		stdin: stdin, stderr: stderr, redactor: redactor,
		out: report.NewPrinter(stdout, redactor), err: report.NewPrinter(stderr, redactor),
		connection: genericclioptions.NewConfigFlags(true),
	}
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "installer",
		Short: "Install and upgrade Kubernetes releases that bring their own admission webhooks",
		Long: `Install and upgrade Kubernetes releases that bring their own admission webhooks.

Each flag can also be set as a variable: --state-namespace as INSTALLER_STATE_NAMESPACE.
Exit codes: 0 done; 1 failed, a retry may help; 2 bad input, nothing written; 3 changes or problems found.`,
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: a.readFlags,
	}
	flags := root.PersistentFlags()
	flags.StringVarP(&a.output, "output", "o", "text", "text, json, or for a plan markdown")
	flags.StringVar(&a.scope.StateNamespace, "state-namespace", "", "namespace of the locks, records and revisions")
	flags.Lookup("state-namespace").DefValue = load.DefaultStateNamespace // It holds only if the config file names none.
	flags.DurationVar(&a.scope.Timeout, "timeout", 0, "time for one release's pass (default 5m, plus the grace period of pods that must go)")
	flags.StringVar(&a.terminationLog, "termination-log", "", "file that gets the cause of a failure, such as /dev/termination-log")
	a.addConnectionFlags(flags)
	root.AddCommand(a.planCommand(), a.applyCommand(), a.repairCommand(), a.statusCommand(),
		a.historyCommand(), a.rollbackCommand(), a.uninstallCommand(),
		a.runCommand(), a.watchdogCommand(), a.doctorCommand(), a.rbacCommand(), a.renderCommand(), a.imagesCommand(), a.mirrorCommand(), a.versionCommand())
	root.AddCommand(a.pinCommand(), a.importCommand())
	addVersionFlag(root)
	root.SetOut(a.out)
	help := root.HelpFunc()
	root.SetHelpFunc(func(command *cobra.Command, args []string) {
		for _, name := range a.ignoredBy(command) {
			_ = command.Flags().MarkHidden(name) // "login" is no flag.
			_ = flags.MarkHidden(name)
		}
		help(command, args)
	})
	return root
}

func (a *app) execute(ctx context.Context, args []string) int {
	root := a.rootCommand()
	a.args = args
	root.SetArgs(args)
	a.progress = report.NewProgress(a.err)
	a.report = func(event apply.Event) { a.progress.Report(event) }
	command, err := root.ExecuteContextC(ctx)
	a.progress.Close()
	switch unwritten := a.out.Failure(); {
	case unwritten != nil:
		err = withUnwritten(err, unwritten)
	case err != nil && !a.started:
		err = badInput("%w\nSee %s --help.", err, command.CommandPath())
	}
	if exit, ok := errors.AsType[exitError](err); err != nil && (!ok || exit.err != nil) {
		a.err.Error(err)
		a.writeTerminationLog(err)
		if a.wantsJSON() && !a.answered {
			a.out.ErrorJSON(err)
		}
	}
	return exitCode(err)
}

func (a *app) wantsJSON() bool { return a.output == "json" }

// answer ends the progress display and prints a command's result in the chosen form.
func (a *app) answer(asJSON, asText func()) {
	a.progress.Close()
	if a.answered = true; a.wantsJSON() {
		asJSON()
	} else {
		asText()
	}
}

func (a *app) notice(texts ...string) {
	for _, text := range texts {
		a.report(apply.Event{Kind: apply.Notice, Text: text})
	}
}

// conclude prints what passes did. Outcome says what their success means.
func (a *app) conclude(outcome string, results ...*rollout.Result) error {
	for _, result := range results {
		a.findings = append(a.findings, result.Findings...)
	}
	// A pass that never got to a plan has only its error to show.
	shown := slices.DeleteFunc(slices.Clone(results), func(result *rollout.Result) bool {
		return result.Err != nil && len(result.Changes)+len(result.Findings)+len(result.Webhooks) == 0
	})
	a.answer(func() { a.out.ResultsJSON(results) }, func() { paragraphs(a.out, shown, func(result *rollout.Result) { a.out.Result(result, outcome) }) })
	return resultsError(results)
}

// paragraphs prints items with an empty line between them.
func paragraphs[T any](out *report.Printer, items []T, show func(T)) {
	for i, item := range items {
		if i > 0 {
			out.Line("")
		}
		show(item)
	}
}
