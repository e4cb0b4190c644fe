package apiserver

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// findPrograms returns the folder that holds etcd and kube-apiserver, and fetches them if need be.
func findPrograms() (string, error) {
	module, err := output("go", "env", "GOMOD")
	if err != nil {
		return "", err
	}
	return output(filepath.Join(filepath.Dir(module), "e2e", "fetch-apiserver.sh"))
}

func output(program string, args ...string) (string, error) {
	var stderr strings.Builder
	command := exec.CommandContext(context.Background(), program, args...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", program, err, &stderr)
	}
	return strings.TrimSpace(string(stdout)), nil
}

// launcher becomes the program, and leaves a watcher that kills it once the test process is gone.
// A test that panics or is killed runs no clean-up, and macOS has no signal for a parent's death.
const launcher = `#!/bin/sh
(
  while kill -0 $$; do
    kill -0 $PPID || { kill -KILL $$; rm -rf "${0%%/*}"; exit; }
    sleep 1
  done
) >/dev/null 2>&1 &
%sexec '%s' "$@"
`

// writeLauncher returns a script in dir that runs the program. If the test process dies, the script removes dir.
func writeLauncher(dir, program string, variables ...string) (string, error) {
	path := filepath.Join(dir, filepath.Base(program)+".sh")
	var exports strings.Builder
	for _, variable := range variables {
		exports.WriteString("export " + variable + "\n")
	}
	return path, os.WriteFile(path, fmt.Appendf(nil, launcher, exports.String(), strings.ReplaceAll(program, "'", `'\''`)), 0o700)
}
