//go:build linux

package cluster

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// command prepares a program whose output goes to log/NAME in the state folder.
func (l layout) command(name, program string, args ...string) (*exec.Cmd, error) {
	log, err := os.OpenFile(l.path("log", name), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	command := exec.CommandContext(context.Background(), program, args...)
	command.Env, command.Stdout, command.Stderr = l.environment(), log, log
	return command, err
}

// daemon starts one of the cluster's programs.
func (l layout) daemon(program string, args ...string) (*exec.Cmd, error) {
	name := program
	if l.Node > 0 {
		name = fmt.Sprintf("%s-%d", program, l.Node)
	}
	command, err := l.command(name, l.tool(program), args...)
	if err != nil {
		return nil, err
	}
	if l.Shared {
		// Memory is traded for the time that collecting it takes.
		command.Env = append(command.Env, "GOGC=400", "GOMEMLIMIT=1GiB")
	}
	if l.Shared && program == "kube-apiserver" {
		// With more threads, it can miss a write to a webhook configuration while other tests change theirs.
		command.Env = append(command.Env, "GOMAXPROCS=1")
	}
	return command, command.Start()
}

func (l layout) run(ctx context.Context, program string, args ...string) error {
	command := exec.CommandContext(ctx, l.tool(program), args...)
	command.Env = l.environment()
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, output)
	}
	return nil
}

// ip runs ip commands in order.
func (l layout) ip(commands ...string) error {
	for _, command := range commands {
		if err := l.run(context.Background(), "ip", strings.Fields(command)...); err != nil {
			return err
		}
	}
	return nil
}

// enableForwarding changes only the caller's own network namespace.
func enableForwarding() error { return os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0) }

func (l layout) logTails() string {
	const tail = 600
	var tails strings.Builder
	logs, _ := filepath.Glob(l.path("log", "*"))
	for _, log := range logs {
		content, _ := os.ReadFile(log)
		fmt.Fprintf(&tails, "--- %s\n%s\n", filepath.Base(log), content[max(0, len(content)-tail):])
	}
	return tails.String()
}
