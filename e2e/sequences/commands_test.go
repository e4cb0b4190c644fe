package sequences

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const (
	// timeout is a backstop. No command has anything slow to wait for.
	timeout = 30 * time.Second

	refused = 2
	killed  = -1
)

// command is an apply, a rollback or an uninstall, with what is to happen to it.
type command struct {
	verb string
	// namespace is empty if -n is left out.
	namespace string
	flags     []string
	invalid   bool
	// format is for -o. Only a preview can have markdown.
	format string
	// regenerate is empty if that flag is left out.
	regenerate place
	disturbance
}

func newCommand() command { return command{namespace: homeNamespace, format: "text"} }

func withFlag(flag string) step {
	return func(w *world) { w.next.flags = append(w.next.flags, flag) }
}

func inNamespace(namespace string) step { return func(w *world) { w.next.namespace = namespace } }

func inFormat(format string) step { return func(w *world) { w.next.format = format } }

// makeInvalid gives the next apply a Deployment that the API server refuses.
func makeInvalid(w *world) { w.next.invalid = true }

func run(verb string) step {
	return func(w *world) {
		c := w.next
		c.verb, w.next = verb, newCommand()
		if verb != "apply" {
			c.regenerate = place{}
		}
		w.observe(c)
	}
}

// runAgain repeats the last command, and leaves it in peace.
func runAgain(w *world) {
	if c := w.last; c.verb != "" {
		c.disturbance = disturbance{}
		w.observe(c)
	}
}

// observe runs a command between its preview and its repetition, and checks the promises.
func (w *world) observe(c command) {
	w.last = c
	w.backUpState()
	args, preview, comment := w.arguments(c)
	once := w.onceOnly(c)
	w.say("installer %s%s", strings.Join(slices.Concat(args, once), " "), comment)
	o := &observation{world: w, command: c, before: w.snapshot(), passwordsBefore: w.readPasswords()}
	w.ledger.learn(o.passwordsBefore)
	o.preview = w.execute(slices.Concat(preview, once, []string{"--diff", "-o", c.format}), disturbance{})
	o.result = w.execute(slices.Concat(args, once, c.outputFlags()), c.disturbance)
	o.after, o.passwordsAfter = w.snapshot(), w.readPasswords()
	if o.result.code == 0 && !o.result.edited {
		o.second = w.execute(args, disturbance{})
	}
	o.status = w.execute(append([]string{"status"}, c.outputFlags()...), disturbance{})
	w.report(o)
	w.fault = o.firstFault()
	w.goOn(o)
}

// onceOnly returns the flags that the repetition leaves out, since they ask for a change each time.
func (w *world) onceOnly(c command) []string {
	if c.regenerate == (place{}) {
		return nil
	}
	return []string{"--regenerate", w.expand(c.regenerate.String())}
}

func (c command) outputFlags() []string {
	if c.format != "json" {
		return nil
	}
	return []string{"-o", c.format}
}

// arguments returns those of the command and of its preview.
func (w *world) arguments(c command) (args, preview []string, comment string) {
	flags := slices.Clone(c.flags)
	if c.namespace != "" {
		flags = append(flags, "-n", w.expand(c.namespace))
	}
	if c.verb != "apply" {
		args = slices.Concat([]string{c.verb, w.Name}, flags)
		return args, append(slices.Clone(args), "--dry-run"), ""
	}
	v := maps.Clone(w.values)
	if c.invalid {
		v["invalid"] = "port"
	}
	source, comment := w.writeSource(v)
	flags = slices.Concat(source, []string{"--name", w.Name}, flags)
	return append([]string{"apply"}, flags...), append([]string{"plan"}, flags...), comment
}

// report adds to the transcript how a command has ended.
func (w *world) report(o *observation) {
	w.endings = append(w.endings, o.verb+": "+o.result.ending())
	w.say("    %s, %d writes", o.result.ending(), len(o.result.writes))
	if *trace {
		w.say("%s", indent(o.result.String()))
	} else if o.result.code > 0 {
		w.say("%s", indent(o.result.errors()))
	}
}

// goOn does what a user would do after the command.
func (w *world) goOn(o *observation) {
	w.forgetEdits(o.mayHaveDropped)
	w.ledger.follow(o)
	w.recordIsTrue = o.result.code == 0 && o.verb != "uninstall"
	if o.verb == "uninstall" {
		w.addedTo = ""
	}
	switch {
	case o.verb != "apply":
	case o.result.code == refused:
		w.values = maps.Clone(w.accepted)
	case o.result.code == 0:
		w.accepted = maps.Clone(w.values)
	}
	if o.result.code == killed {
		// The lock would otherwise take 14 s to expire.
		w.deleteState(leaseKind)
	}
}

// result is what one process has done.
type result struct {
	code   int
	output string
	writes []write
	// edited means that a hand edit was made while it ran.
	edited bool
}

func (r *result) ending() string {
	if r.code == killed {
		return "killed"
	}
	return fmt.Sprint("exit ", r.code)
}

func (r *result) String() string {
	lines := []string{strings.TrimSpace(r.output)}
	for _, w := range r.writes {
		lines = append(lines, "> "+w.String())
	}
	return strings.Join(lines, "\n")
}

// errors returns the lines of the output that name an error.
func (r *result) errors() string {
	lines := slices.DeleteFunc(strings.Split(r.output, "\n"), func(line string) bool { return !strings.HasPrefix(line, "error") })
	return strings.Join(lines, "\n")
}

func indent(text string) string { return "    | " + strings.ReplaceAll(text, "\n", "\n    | ") }

func (w *world) execute(args []string, d disturbance) *result {
	path, err := installer()
	w.Check(err)
	ctx, kill := context.WithTimeout(w.Context(), 3*timeout)
	defer kill()
	var output strings.Builder
	cmd := exec.CommandContext(ctx, path, append(slices.Clone(args), "--timeout", timeout.String())...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = w.dir, &output, &output
	cmd.Env = []string{"HOME=" + w.dir, "KUBECONFIG=" + w.kubeconfig, "INSTALLER_STATE_NAMESPACE=" + w.expand(stateNamespace)}
	p := &process{disturbance: d, kill: kill}
	w.setRunning(p)
	w.Check(cmd.Start())
	_ = cmd.Wait()
	w.setRunning(nil)
	p.code, p.output = cmd.ProcessState.ExitCode(), output.String()
	if p.dead {
		p.code = killed
	} else if p.code == killed {
		w.Fatalf("installer %s did not end by itself:\n%s", strings.Join(args, " "), p.output)
	}
	return &p.result
}

// setRunning also waits for a write that is under way.
func (w *world) setRunning(p *process) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running = p
}
