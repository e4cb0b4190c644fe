//go:build linux

package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/bcrypt"

	"github.com/staged-installer/installer/e2e/kit"
)

// startRegistry runs the CNCF's registry on loopback, with a login.
func startRegistry(e *kit.Env, login *authn.Basic) (address string, process *kit.Run) {
	hash, err := bcrypt.GenerateFromPassword([]byte(login.Password), bcrypt.MinCost)
	e.Check(err)
	config := e.File("registry.yaml", fmt.Sprintf("{version: 0.1, storage: {inmemory: {}}, http: {addr: '127.0.0.1:0'}, auth: {htpasswd: {realm: test, path: %q}}}",
		e.File("htpasswd", login.Username+":"+string(hash))))
	process = e.Launch(e.Command(kit.Bin("tools/bin/docker-registry"), "serve", config)).Prints("listening on")
	return regexp.MustCompile(`listening on ([\d.:]+)`).FindStringSubmatch(process.Output())[1], process
}

// pushArtifact writes files with the media types of flux push artifact.
func pushArtifact(e *kit.Env, reference string, login *authn.Basic, files map[string]string) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	for path, content := range files {
		e.Check(archive.WriteHeader(&tar.Header{Name: path, Size: int64(len(content)), Mode: 0o644}))
		_, err := archive.Write([]byte(content))
		e.Check(err)
	}
	e.Check(archive.Close())
	e.Check(zipper.Close())
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), "application/vnd.cncf.flux.config.v1+json")
	artifact, err := mutate.AppendLayers(base, static.NewLayer(packed.Bytes(), "application/vnd.cncf.flux.content.v1.tar+gzip"))
	e.Check(err)
	tag, err := name.NewTag(reference)
	e.Check(err)
	e.Check(remote.Write(tag, artifact, remote.WithAuth(login)))
}

func TestOCIArtifactWithDockersCredentials(t *testing.T) {
	e, sample := begin(t)
	login := &authn.Basic{Username: "reader", Password: "hunter2"}
	address, registry := startRegistry(e, login)
	pushArtifact(e, address+"/releases/app:v1", login, map[string]string{
		"base/release.yaml":  sample.YAML(),
		"kustomization.yaml": "{resources: [base/release.yaml], commonAnnotations: {built: by-kustomize}}",
	})
	docker := e.File("config.json", fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, address, base64.StdEncoding.EncodeToString([]byte("reader:hunter2"))))
	loggedIn := func(args ...string) *kit.Run {
		command := e.Command(kit.Bin("installer"), args...)
		command.Env = append(command.Env, "DOCKER_CONFIG="+filepath.Dir(docker))
		return e.Launch(command)
	}
	source, mirror := "oci://"+address+"/releases/app:v1", e.TempDir()

	e.Installer("render", "-f", source).Exits(2, "401 Unauthorized")
	loggedIn("render", "-f", source+"1").Exits(2, "404 Not Found")
	e.Lacks(loggedIn("apply", "-f", source, "--name", e.Name).Exits(0).Output(), "hunter2")
	kit.Equal(e, "annotation", e.Field(settings, "metadata", "annotations", "built"), "by-kustomize")
	loggedIn("mirror", "-f", source, mirror).Exits(0, "sha256: ")

	registry.Signal(syscall.SIGKILL)
	registry.Wait()
	e.Installer("apply", "-f", source, "--name", e.Name, "--mirror", mirror).Exits(0, "nothing to do")
}
