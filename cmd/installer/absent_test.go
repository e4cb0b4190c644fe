package main_test

import (
	"strings"
	"testing"

	"github.com/staged-installer/installer/e2e/binary"
)

func (r *release) wantNotInstalled(line, message string, commands ...string) {
	r.Helper()
	findings := r.findings(line)
	if len(findings) != 1 || findings[0].Code != "not-installed" || !strings.Contains(findings[0].Message, message) {
		r.Fatalf("installer %s: got %+v, want not-installed with %q", line, findings, message)
	}
	_, got, _ := strings.Cut(findings[0].Fix, "\n")
	r.WantEqual("the commands", got, r.Expand(strings.Join(commands, "\n")))
}

func TestUninstallOfNoReleaseSaysWhatWasMeant(t *testing.T) {
	r := withConfigMaps(t, "absent", "a")
	r.wantNotInstalled("uninstall NAME", "nor any other")
	r.Exits(0, "apply"+binary.V1)
	r.wantNotInstalled("uninstall absnet", `the nearest name is "absent"`)
	r.wantNotInstalled("uninstall absnet --purge", `the nearest name is "absent"`)

	const crd = "kubectl delete CustomResourceDefinition.apiextensions.k8s.io lamps.NAME.compat.test"
	r.Exits(0, "uninstall NAME")
	r.wantNotInstalled("uninstall NAME --purge --yes", "Namespace/absent", crd, "kubectl delete Namespace NAME")
	r.WritesNothing("uninstall NAME --purge --yes")

	// A Namespace that another release uses by now is no leftover.
	r.Exits(0, "apply --name other -f a.yaml")
	r.wantNotInstalled("uninstall NAME --purge --yes", "nothing was purged", crd)
}

func TestReinstallOverALeftNamespaceSettles(t *testing.T) {
	r := withConfigMaps(t, "absent-again", "a")
	for _, line := range []string{"apply --name NAME -f a.yaml", "uninstall NAME", "apply --name NAME -f a.yaml"} {
		r.Exits(0, line)
	}
	r.WritesNothing("apply --name NAME -f a.yaml")
}
