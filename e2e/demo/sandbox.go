//go:build linux

package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/staged-installer/installer/e2e/cluster"
	"github.com/staged-installer/installer/e2e/kit"
)

// openShell runs bash in a folder that has the samples, and that goes with the cluster.
func openShell(ctx context.Context, c *cluster.Cluster) error {
	home := filepath.Join(c.Dir, "home")
	if err := kit.FillSandbox(home); err != nil {
		return err
	}
	say("This shell has installer, kubectl and helm, and the files that the pages in docs/ use. Leave it with exit.")
	bash := exec.CommandContext(ctx, "bash", "--norc")
	bash.Dir, bash.Stdin, bash.Stdout, bash.Stderr = home, os.Stdin, os.Stdout, os.Stderr
	bash.Env = []string{"KUBECONFIG=" + c.AdminKubeconfig(), "HOME=" + home, "PATH=" + kit.Path(c), "TERM=" + os.Getenv("TERM"), "PS1=sandbox$ "}
	err := bash.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		return nil // That is only the code of the shell's last command.
	}
	return err
}
