//go:build linux

package kit

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Checkout is a user's copy of deploy/.
type Checkout struct {
	e *Env
	// Dir holds the folder deploy.
	Dir string
	// Namespace stands in for installer-system.
	Namespace string
}

// Checkout copies deploy/ and fills in the image's name. Tests that share a cluster each take their own namespace.
func (e *Env) Checkout(namespace string) Checkout {
	c := Checkout{e: e, Dir: e.TempDir(), Namespace: e.Expand(namespace)}
	fill := strings.NewReplacer("installer-system", c.Namespace, "registry.example.com/staged-installer", "images.test/installer", "newTag: dev", `newTag: "1"`)
	e.Check(fs.WalkDir(os.DirFS(Root()), "deploy", func(path string, _ fs.DirEntry, err error) error {
		if content, readErr := os.ReadFile(filepath.Join(Root(), path)); readErr == nil {
			c.Write(path, fill.Replace(string(content)))
		}
		return err
	}))
	return c
}

// Path returns the path of a file in the checkout.
func (c Checkout) Path(name string) string { return filepath.Join(c.Dir, name) }

// Write writes a file of the checkout.
func (c Checkout) Write(name, content string) {
	c.e.Check(os.MkdirAll(filepath.Dir(c.Path(name)), 0o755))
	c.e.Check(os.WriteFile(c.Path(name), []byte(content), 0o644))
}

// Replace changes text in a file of the checkout, if it is there.
func (c Checkout) Replace(name, from, to string) {
	content, err := os.ReadFile(c.Path(name))
	c.e.Check(err)
	c.Write(name, strings.Replace(string(content), from, to, 1))
}

// Configure gives a base one release, gzipped into its ConfigMap as at an air-gapped site. Keys are further keys in flow style.
func (c Checkout) Configure(base, name, manifest, keys string) {
	c.Write("deploy/"+base+"/release.yaml.gz", c.e.Gzip(manifest))
	c.Write("deploy/"+base+"/installer.yaml", c.e.ConfigText("- {name: "+name+", sources: [{ref: release.yaml.gz}], "+keys+"}"))
	c.Replace("deploy/"+base+"/kustomization.yaml", "  files:\n  - installer.yaml\n", "  files: [installer.yaml, release.yaml.gz]\n")
}

// Gzip returns text as a .gz file holds it.
func (e *Env) Gzip(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write([]byte(text))
	e.Check(err)
	e.Check(writer.Close())
	return packed.String()
}

// UseLeastRoles replaces cluster-admin by what installer rbac prints for a base's config.
func (c Checkout) UseLeastRoles(base string) {
	c.e.Helper()
	roles := c.e.Installer("rbac", "-c", c.Path("deploy/"+base+"/installer.yaml"), "--state-namespace", c.Namespace).Exits(0).Stdout()
	c.e.Lacks(roles, "*", "cluster-admin")
	c.Write("deploy/base/roles.yaml", roles)
}

// Apply applies a base with kubectl.
func (c Checkout) Apply(base string) {
	c.e.Helper()
	c.e.Lacks(c.e.Kubectl("apply", "--server-side", "--force-conflicts", "-k", c.Path("deploy/"+base)).Exits(0).Output(), "PodSecurity")
}

// Archive packs the checkout as a Git source's artifact.
func (c Checkout) Archive() []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	archive := tar.NewWriter(writer)
	c.e.Check(archive.AddFS(os.DirFS(c.Dir)))
	c.e.Check(archive.Close())
	c.e.Check(writer.Close())
	return packed.Bytes()
}

// Ask returns the body of a daemon pod's answer, or "" if it gives none.
func (c Checkout) Ask(pod, path string) string {
	body, _ := c.e.Typed.CoreV1().Pods(c.Namespace).ProxyGet("http", pod, "8080", path, nil).DoRaw(context.Background())
	return string(body)
}

// Log returns the log of the installer's pods.
func (c Checkout) Log() string {
	return c.e.Kubectl("logs", "-n", c.Namespace, "-l", "app.kubernetes.io/name=staged-installer", "--tail=-1").Exits(0).Stdout()
}
