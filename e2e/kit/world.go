//go:build linux

// Package kit drives the built installer and kubectl on a real cluster, for the tests and the demo.
package kit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/staged-installer/installer/e2e/cluster"
)

// SampleImage is the image that manifests/sample.yaml names.
const SampleImage = "images.test/webhook:1"

// deployedImage is the name that the files in deploy/ have for the installer, until a user fills in another.
const deployedImage = "registry.example.com/staged-installer:dev"

// Root returns the top of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Bin returns the path of something that make has built.
func Bin(name string) string { return filepath.Join(Root(), "bin", name) }

// Path returns a PATH that has the built installer and the cluster's kubectl first.
func Path(c *cluster.Cluster) string {
	return Bin("") + ":" + filepath.Dir(c.Kubectl()) + ":" + os.Getenv("PATH")
}

// Prepare builds make targets, unless make itself started this program and so has built them.
func Prepare(ctx context.Context, targets ...string) error {
	if os.Getenv("E2E_PREPARED") != "" {
		return nil
	}
	command := exec.CommandContext(ctx, "make", append([]string{"--silent", "--directory", Root()}, targets...)...)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("make: %w\n%s", err, output)
	}
	return nil
}

// StartCluster starts a cluster that has the sample's image and the installer's.
func StartCluster(ctx context.Context, nodes int) (*cluster.Cluster, error) {
	return withImages(ctx, func(tools string) (*cluster.Cluster, error) { return cluster.Start(ctx, tools, nodes) })
}

// StartSharedCluster is StartCluster for tests that run side by side.
func StartSharedCluster(ctx context.Context) (*cluster.Cluster, error) {
	return withImages(ctx, func(tools string) (*cluster.Cluster, error) { return cluster.StartShared(ctx, tools) })
}

// BorrowCluster gives those images to a cluster that is already running.
func BorrowCluster(ctx context.Context, kubeconfig, load string) (*cluster.Cluster, error) {
	return withImages(ctx, func(tools string) (*cluster.Cluster, error) { return cluster.Borrow(ctx, tools, kubeconfig, load) })
}

func withImages(ctx context.Context, get func(tools string) (*cluster.Cluster, error)) (*cluster.Cluster, error) {
	tools, err := filepath.EvalSymlinks(Bin("tools"))
	if err != nil {
		return nil, err
	}
	c, err := get(tools)
	if err != nil {
		return nil, err
	}
	err = c.LoadImage(ctx, cluster.Image{
		Names:      []string{SampleImage, "images.test/webhook:2", "mirror.test/team/webhook:1"},
		Files:      map[string]string{"/webhook": Bin("sample-webhook")},
		Entrypoint: []string{"/webhook"},
	})
	if err := errors.Join(err, c.LoadArchive(ctx, Bin("image.tar"), "images.test/installer:1", deployedImage)); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}
