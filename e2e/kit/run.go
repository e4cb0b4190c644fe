//go:build linux

package kit

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Run is a started program.
type Run struct {
	e       *Env
	command *exec.Cmd
	started time.Time
	ended   chan struct{}
	stdout  buffer
	stderr  buffer
	// Took is set once the program has ended.
	Took time.Duration
}

// buffer can be read while the program writes to it.
type buffer struct {
	mu      sync.Mutex
	content bytes.Buffer
}

func (b *buffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.content.Write(data)
}

func (b *buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.content.String()
}

// Command prepares a program that sees only the test's kubeconfig, never the user's.
func (e *Env) Command(program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(context.Background(), program, args...)
	command.Env = []string{"KUBECONFIG=" + e.Kubeconfig, "HOME=" + e.TempDir(), "PATH=" + os.Getenv("PATH")}
	return command
}

// Launch starts a command, and kills it at the end of the test.
func (e *Env) Launch(command *exec.Cmd) *Run {
	e.Helper()
	r := &Run{e: e, command: command, started: time.Now(), ended: make(chan struct{})}
	command.Stdout, command.Stderr = &r.stdout, &r.stderr
	e.Check(command.Start())
	go func() {
		_ = command.Wait()
		r.Took = time.Since(r.started)
		close(r.ended)
	}()
	e.Cleanup(func() {
		r.Signal(syscall.SIGKILL)
		<-r.ended
		e.Logf("$ %s\n%.6000s", strings.Join(command.Args, " "), r.Output())
	})
	return r
}

// Installer starts the built installer.
func (e *Env) Installer(args ...string) *Run {
	e.Helper()
	return e.Launch(e.Command(Bin("installer"), args...))
}

// withDefaults adds the test's name and a timeout, unless the arguments have their own.
func (e *Env) withDefaults(args []string) []string {
	for _, flag := range [][]string{{"--name", e.Name}, {"--timeout", "90s"}} {
		if !slices.Contains(args, flag[0]) {
			args = append(args, flag...)
		}
	}
	return args
}

// Kubectl starts kubectl as the cluster's admin.
func (e *Env) Kubectl(args ...string) *Run {
	e.Helper()
	return e.Launch(e.Command(e.Cluster.Kubectl(), append([]string{"--kubeconfig", e.Cluster.AdminKubeconfig()}, args...)...))
}

// Signal sends a signal to a program that may have ended.
func (r *Run) Signal(signal syscall.Signal) { _ = r.command.Process.Signal(signal) }

// MiB returns a figure of the program's memory, by its name in /proc/PID/status, or 0 once it has ended.
func (r *Run) MiB(name string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.command.Process.Pid))
	_, rest, _ := strings.Cut(string(status), name+":")
	var kibibytes float64
	_, _ = fmt.Sscan(rest, &kibibytes)
	return kibibytes / 1024
}

// Usage waits, and returns the program's CPU time and its peak of resident memory in MiB.
func (r *Run) Usage() (cpu time.Duration, peak float64) {
	// The kernel's own figure for the peak would start at that of the test process.
	for !r.Ended() {
		peak = max(peak, r.MiB("VmHWM"))
		time.Sleep(5 * time.Millisecond)
	}
	return r.command.ProcessState.UserTime() + r.command.ProcessState.SystemTime(), peak
}

// Ended reports whether the program has ended.
func (r *Run) Ended() bool {
	select {
	case <-r.ended:
		return true
	default:
		return false
	}
}

// Wait returns the exit code, or -1 after a signal.
func (r *Run) Wait() int {
	<-r.ended
	return r.command.ProcessState.ExitCode()
}

// Exits waits, and fails the test unless the program has the exit code and has printed the texts.
func (r *Run) Exits(code int, texts ...string) *Run {
	r.e.Helper()
	if got := r.Wait(); got != code {
		r.e.Fatalf("%s: exit code %d, want %d", strings.Join(r.command.Args, " "), got, code)
	}
	r.e.Contains(r.Output(), texts...)
	return r
}

// Prints waits until the running program has printed a text.
func (r *Run) Prints(text string) *Run {
	r.e.Helper()
	r.e.Eventually("the program prints "+text, func() bool { return r.Ended() || strings.Contains(r.Output(), r.e.Expand(text)) })
	r.e.Contains(r.Output(), text)
	return r
}

// StopAt waits until the program has printed a text, and then tells it to stop. A short --timeout would race with a busy machine.
func (r *Run) StopAt(text string) *Run {
	r.e.Helper()
	r.Prints(text).Signal(syscall.SIGTERM)
	return r
}

// Output returns stderr and then stdout.
func (r *Run) Output() string { return r.stderr.String() + r.stdout.String() }

// Stdout returns the results alone.
func (r *Run) Stdout() string { return r.stdout.String() }

// Document is what the installer prints with -o json, spelled out here so that a renamed field fails a test.
type Document struct {
	Error    string
	Findings []Finding
	Releases []struct {
		Name   string
		Stages []struct {
			Name  string
			Steps []struct{ Action, Object, Reason string }
		}
		Findings           []Finding
		Changes, Drift     []struct{ Stage, Action, Object, Reason string }
		Webhooks           []struct{ Name, State, Proof, Detail string }
		Edits              []struct{ Object, Key, Value string }
		Revision           int
		Succeeded, Healthy bool
		Error              string
		LastFailure        struct{ Message string }
	}
	Revisions []struct {
		Number, RollbackOf int
		Status             string
		Current            bool
	}
}

// Finding is one finding in a Document.
type Finding struct{ Code, Severity, Object, Message, Fix string }

// JSON decodes stdout, which must be exactly one document.
func (r *Run) JSON() Document {
	r.e.Helper()
	var document Document
	r.e.Check(json.Unmarshal([]byte(r.Stdout()), &document))
	return document
}

// Steps returns the first release's plan as lines of "stage action object".
func (d Document) Steps() []string {
	var steps []string
	for _, stage := range d.Releases[0].Stages {
		for _, step := range stage.Steps {
			steps = append(steps, stage.Name+" "+step.Action+" "+step.Object)
		}
	}
	return steps
}
