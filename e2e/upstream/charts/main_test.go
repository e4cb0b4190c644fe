//go:build linux && upstream

// Package charts drives the built installer and the real Helm over published charts, on API servers that run no pods.
package charts

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/e2e/kit"
)

func TestMain(m *testing.M) {
	if err := kit.Prepare(context.Background(), "e2e-inputs", "sops"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(apiserver.Main(m))
}

// The programs, as paths below bin.
const (
	installer = "installer"
	helm      = "helm"
	kubectl   = "tools/bin/kubectl"
)

// pair is two versions of a chart, and the flags without which it does not install.
type pair struct{ name, old, next, flags string }

var pairs = []pair{
	{"aws-load-balancer-controller", "3.4.3", "3.5.0", "--set clusterName=test"},
	{"cert-manager", "v1.20.3", "v1.21.1", "--set crds.enabled=true"},
	{"gatekeeper", "3.22.2", "3.23.0", ""},
	{"ingress-nginx", "4.14.5", "4.15.1", ""},
	{"keda", "2.19.0", "2.20.2", ""},
	{"opentelemetry-operator", "0.121.0", "0.122.0", "--set admissionWebhooks.certManager.enabled=false"},
}

// forEachPair runs a test side by side for each chart.
func forEachPair(t *testing.T, test func(*testing.T, pair)) {
	for _, p := range pairs {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			test(t, p)
		})
	}
}

// archive returns the path of another project's file, which is never copied into this one.
func (p pair) archive(t *testing.T, version string) string {
	path := filepath.Join(kit.Root(), "..", "shared", "charts", p.name+"-"+version+".tgz")
	if _, err := os.Stat(path); err != nil {
		t.Skipf("needs the published charts: %v", err)
	}
	return path
}

// shell runs programs that see only the test's cluster, if it has one.
type shell struct {
	t          *testing.T
	kubeconfig string
	env        []string
}

// run returns stdout, and ends the test unless the program has the exit code. An argument may hold several, but not a path.
func (s shell) run(code int, program string, arguments ...string) string {
	s.t.Helper()
	var words []string
	for _, argument := range arguments {
		if filepath.IsAbs(argument) {
			words = append(words, argument)
		} else {
			words = append(words, strings.Fields(argument)...)
		}
	}
	var stdout, stderr strings.Builder
	command := exec.CommandContext(s.t.Context(), kit.Bin(program), words...)
	command.Env = append([]string{"KUBECONFIG=" + s.kubeconfig, "HOME=" + s.t.TempDir()}, s.env...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); command.ProcessState.ExitCode() != code {
		s.t.Fatalf("%s: %v, want exit code %d\n%s%.4000s", command, err, code, &stderr, &stdout)
	}
	return stdout.String()
}
