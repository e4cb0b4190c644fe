package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/fxamacker/cbor/v2"
)

// process is a running piece of work, as its caller sees it.
type process struct {
	command *exec.Cmd
	send    *cbor.Encoder
	from    *cbor.Decoder
	// busy is the time that the caller has waited for it. The time for an answer does not count.
	busy, maxTime time.Duration
}

func start(ctx context.Context, role string, maxTime time.Duration) (*process, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, self)
	command.Env = append(os.Environ(), "GOTRACEBACK=none", roleVariable+"="+role)
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	if err := cmp.Or(inErr, outErr, command.Start()); err != nil {
		return nil, fmt.Errorf("starting a process for %s: %w", role, err)
	}
	return &process{command: command, send: cbor.NewEncoder(in), from: decoding.NewDecoder(out), maxTime: maxTime}, nil
}

func (p *process) receive(into any) error {
	started := time.Now()
	defer time.AfterFunc(p.maxTime-p.busy, func() { _ = p.command.Process.Kill() }).Stop()
	err := p.from.Decode(into)
	p.busy += time.Since(started)
	return err
}

// stop may be called again.
func (p *process) stop() {
	_ = p.command.Process.Kill()
	_ = p.command.Wait()
}

// whyEnded explains the error with which a process has stopped answering.
func (p *process) whyEnded(ctx context.Context, err error) error {
	p.stop()
	switch {
	case p.command.ProcessState.ExitCode() == exitMemory:
		return fmt.Errorf("%w: it takes more than %d MiB of memory", ErrLimit, maxMemory>>20)
	case p.busy >= p.maxTime:
		return fmt.Errorf("%w: it takes more than %s", ErrLimit, p.maxTime)
	case ctx.Err() != nil && p.busy > time.Second && p.command.ProcessState.UserTime() > p.busy/10:
		return fmt.Errorf("%w: %w", context.Cause(ctx), ErrBusy)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return fmt.Errorf("its process has ended without a result (%s): %w", p.command.ProcessState, err)
}
