package compat

import (
	"strings"
	"testing"
)

func (r *release) wantNotInstalled(line, message string, commands ...string) {
	r.Helper()
	findings := r.findings(line)
	if len(findings) != 1 || findings[0].Code != "not-installed" || !strings.Contains(findings[0].Message, message) {
		r.Fatalf("installer %s: got %+v, want not-installed with %q", line, findings, message)
	}
	_, got, _ := strings.Cut(findings[0].Fix, "\n")
	r.wantEqual("the commands", got, r.expand(strings.Join(commands, "\n")))
}

func TestUninstallOfNoReleaseSaysWhatWasMeant(t *testing.T) {
	r := withConfigMaps(t, "absent", "a")
	r.wantNotInstalled("uninstall NAME", "nor any other")
	r.exits(0, "apply"+v1)
	r.wantNotInstalled("uninstall absnet", `the nearest name is "absent"`)
	r.wantNotInstalled("uninstall absnet --purge", `the nearest name is "absent"`)

	const crd = "kubectl delete CustomResourceDefinition.apiextensions.k8s.io lamps.NAME.compat.test"
	r.exits(0, "uninstall NAME")
	r.wantNotInstalled("uninstall NAME --purge --yes", "Namespace/absent", crd, "kubectl delete Namespace NAME")
	r.writesNothing("uninstall NAME --purge --yes")

	// A Namespace that another release uses by now is no leftover.
	r.exits(0, "apply --name other -f a.yaml")
	r.wantNotInstalled("uninstall NAME --purge --yes", "nothing was purged", crd)
}

func TestReinstallOverALeftNamespaceSettles(t *testing.T) {
	r := withConfigMaps(t, "absent-again", "a")
	for _, line := range []string{"apply --name NAME -f a.yaml", "uninstall NAME", "apply --name NAME -f a.yaml"} {
		r.exits(0, line)
	}
	r.writesNothing("apply --name NAME -f a.yaml")
}
