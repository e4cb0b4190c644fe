//go:build linux && upstream

package charts

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/staged-installer/installer/e2e/kit"
)

func TestIstioInstallsInItsOrder(t *testing.T) {
	t.Parallel()
	base, istiod := pair{name: "istio-base", old: "1.0.0"}, pair{name: "istiod", old: "1.0.0"}
	c := begin(t, base)
	flags := " --set global.istioNamespace=" + c.Name
	base.flags, istiod.flags = flags, flags
	c.pair = base
	if release := c.installer("apply", base.old).Releases[0]; release.Webhooks[0].State != "armed" || release.Findings[0].Code != "webhook-without-server" {
		t.Errorf("base: %+v", release)
	}
	c.writesNothing("apply", base.old)
	c.pair = istiod
	c.apply(istiod.old, "")
	c.pair = base
	c.apply(base.old, "")
}

func TestImportedPlatformIsTakenOverWithNoChange(t *testing.T) {
	t.Parallel()
	c := begin(t, pairs[0])
	dir := t.TempDir()
	for _, p := range []pair{pairs[4], pairs[5], pairs[1], pairs[2], pairs[0]} {
		c.pair = p
		c.helm("install", p.old)
	}
	// The sample's Service would select cert-manager's pods.
	apart := c.Name + "-sample"
	c.RunControllers(apart)
	c.RunServers(apart)
	c.run(0, helm, "install sample", filepath.Join(kit.Root(), "manifests", "sample-chart"), "--set password=hunter22,colour=red --create-namespace -n", apart)
	secrets, templates := c.secrets(), c.podTemplates()

	before := len(c.writes())
	said := c.run(0, installer, "import --to", dir)
	if strings.Count(said, "can be taken over with no change") != 6 || strings.Contains(said, "hunter22") || len(c.writes()) > before {
		t.Fatalf("it has written %v, and said\n%s", c.writes()[before:], said)
	}
	config := filepath.Join(dir, "installer.yaml")
	c.run(0, installer, "apply --timeout 1m --adopt -c", config)
	if diff := cmp.Diff(templates, c.podTemplates()); diff != "" || !cmp.Equal(secrets, c.secrets()) {
		t.Errorf("the take-over has changed a Secret, or restarted pods:\n%s", diff)
	}
	before = len(c.writes())
	if c.run(0, installer, "apply --timeout 1m --adopt -c", config); len(c.writes()) > before {
		t.Errorf("a second apply has written %v", c.writes()[before:])
	}
}
