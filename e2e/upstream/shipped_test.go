//go:build linux && upstream

package upstream

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

// TestShippedInstallers runs what make shipped has built, in folders outside the checkout.
func TestShippedInstallers(t *testing.T) {
	own := begin(t)
	own.Check(kit.Prepare(t.Context(), "shipped"))
	for name, script := range map[string]string{
		"from the archive": `cp "$BIN"/dist/checksums.txt "$BIN"/dist/*.tar.gz .
			sha256sum --check checksums.txt
			tar -xzf installer_*.tar.gz
			./installer apply -f release.yaml --name sample`,
		"from a clone, with a source in Git": `cp "$BIN"/cloned/installer .
			git init --quiet --initial-branch main repository
			mv release.yaml repository/
			echo 'resources: [release.yaml]' >repository/kustomization.yaml
			git -C repository add .
			git -C repository -c user.name=test -c user.email=test@example.com commit --quiet --message release
			mkdir overlay
			echo "resources: ['file://$PWD/repository?ref=main']" >overlay/kustomization.yaml
			./installer apply -f overlay --name sample`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := kit.New(t, own.Cluster)
			command := e.Command("bash", "-ec", e.Expand(script))
			command.Dir, command.Env = e.TempDir(), append(command.Env, "BIN="+kit.Bin(""))
			e.Check(os.WriteFile(filepath.Join(command.Dir, "release.yaml"), []byte(e.Sample().YAML()), 0o644))
			e.Launch(command).Exits(0, "sample: applied", "proven")
			e.Refused(badWidget, "denied the request")
		})
	}
}
