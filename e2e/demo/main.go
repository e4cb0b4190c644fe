//go:build linux

// Command demo shows the webhook deadlock and its repair on a throwaway cluster, or with -shell opens a shell on one.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/staged-installer/installer/e2e/cluster"
	"github.com/staged-installer/installer/e2e/kit"
)

func main() {
	cluster.Init()
	opensShell := flag.Bool("shell", false, "open a shell in which to follow the task pages of docs/")
	flag.Parse()
	if err := run(*opensShell); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(opensShell bool) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	say("Starting a throwaway cluster")
	if err := kit.Prepare(ctx, "cluster-inputs"); err != nil {
		return err
	}
	c, err := kit.StartCluster(ctx, 1)
	if err != nil {
		return err
	}
	defer func() {
		say("Removing the cluster")
		err = errors.Join(err, c.Stop())
	}()
	if opensShell {
		return openShell(ctx, c)
	}
	return show(ctx, shell{c})
}

func show(ctx context.Context, sh shell) error {
	const release = "-f manifests/sample.yaml --name sample"
	for _, act := range []struct {
		title, command string
		fails          bool
		// until is a command that is repeated, unseen, until it prints the text.
		until, prints string
	}{
		{title: "Installing a release whose webhook guards the ConfigMap that its own pod needs", command: "installer apply " + release},
		{title: "Losing that ConfigMap while the pod is down", command: "kubectl -n sample scale deployment/webhook --replicas=0",
			until: "kubectl -n sample get pods", prints: "No resources found"},
		{command: "kubectl -n sample delete configmap/settings"},
		{command: "kubectl -n sample scale deployment/webhook --replicas=1", until: "kubectl -n sample get pods", prints: "CrashLoopBackOff"},
		{title: "The pod needs the ConfigMap, and the ConfigMap needs the pod", command: "kubectl -n sample get pods"},
		{command: "kubectl apply --server-side -f manifests/sample.yaml -l app.kubernetes.io/part-of=sample", fails: true},
		{title: "The installer sees the cycle", command: "installer plan " + release},
		{title: "and breaks it, while everyone else is still refused", command: "installer repair sample"},
		{command: "installer status"},
	} {
		if act.title != "" {
			say(act.title)
		}
		fmt.Println("$ " + act.command)
		command := sh.command(ctx, act.command)
		command.Stdout, command.Stderr = os.Stdout, os.Stderr
		if err := command.Run(); (err != nil) != act.fails {
			return errors.Join(fmt.Errorf("%s did not end as expected", act.command), err)
		}
		if act.until != "" {
			if err := sh.await(ctx, act.until, act.prints); err != nil {
				return err
			}
		}
	}
	return nil
}

func say(text string) { fmt.Printf("\n# %s\n", text) }

type shell struct{ cluster *cluster.Cluster }

func (s shell) command(ctx context.Context, line string) *exec.Cmd {
	words := strings.Fields(line)
	program := map[string]string{"kubectl": s.cluster.Kubectl(), "installer": kit.Bin("installer")}[words[0]]
	command := exec.CommandContext(ctx, program, words[1:]...)
	command.Dir = kit.Root()
	command.Env = []string{
		"KUBECONFIG=" + s.cluster.AdminKubeconfig(), "HOME=" + s.cluster.Dir, "TERM=" + os.Getenv("TERM"), "NO_COLOR=" + os.Getenv("NO_COLOR"),
		"INSTALLER_TIMEOUT=" + cluster.Patience(5*time.Minute).String(),
	}
	return command
}

func (s shell) await(ctx context.Context, line, text string) error {
	return wait.PollUntilContextTimeout(ctx, 300*time.Millisecond, cluster.Patience(2*time.Minute), true, func(ctx context.Context) (bool, error) {
		output, _ := s.command(ctx, line).CombinedOutput()
		return strings.Contains(string(output), text), nil
	})
}
