// Package apiserver gives tests a real etcd and kube-apiserver on loopback, without root or a kubelet.
// It has stand-ins for what such a cluster lacks: a webhook server, a pod network and a few controllers.
package apiserver

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/kubernetes"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// patience bounds each wait. It is long because only a failing test uses it up.
const patience = 2 * time.Minute

// server is a control plane. The tests of one binary share one, unless they ask to be Alone.
type server struct {
	dir     string
	plane   envtest.Environment
	network network
	// addingUser serialises envtest's certificate authority, which has no lock of its own.
	addingUser sync.Mutex
}

var (
	shared    server
	inMain    bool
	startOnce = sync.OnceValue(shared.start)
)

// Main runs a package's tests and returns the exit code: os.Exit(apiserver.Main(m)).
// The server starts when the first test asks for it, so the package's other tests run without it.
func Main(m *testing.M) int {
	inMain = true
	// client-go logs each fault that a test causes, and controller-runtime prints a stack trace if it has no logger.
	klog.SetLogger(logr.Discard())
	ctrllog.SetLogger(logr.Discard())
	code := m.Run()
	if err := shared.stop(); err != nil {
		fmt.Fprintln(os.Stderr, "stopping the API server:", err)
		return 1
	}
	return code
}

func (s *server) start() (err error) {
	if !inMain {
		return errors.New("TestMain must call apiserver.Main, which stops the server")
	}
	if s.dir, err = os.MkdirTemp("", "apiserver-"); err != nil {
		return err
	}
	if err := s.configure(); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close() //nolint:errcheck // Only the children write to it.
	s.plane.ControlPlane.Etcd.Err, s.plane.ControlPlane.APIServer.Err = log, log
	config, err := s.plane.Start()
	if err != nil {
		output, _ := os.ReadFile(log.Name())
		return fmt.Errorf("starting the API server: %w\n%s", err, output[max(0, len(output)-4000):])
	}
	client, err := kubernetes.NewForConfig(config)
	if err == nil {
		s.network.serve(client)
	}
	return err
}

func (s *server) configure() error {
	assets, err := findPrograms()
	if err != nil {
		return err
	}
	etcd, api := &envtest.Etcd{DataDir: filepath.Join(s.dir, "etcd")}, &envtest.APIServer{CertDir: s.dir}
	var variables []string
	if s == &shared {
		// With more threads, the API server can miss a write to a webhook configuration while other tests change theirs.
		// Memory is traded for the time that collecting it takes.
		variables = []string{"GOMAXPROCS=1", "GOGC=400", "GOMEMLIMIT=1GiB"}
	}
	if etcd.Path, err = writeLauncher(s.dir, filepath.Join(assets, "etcd"), variables...); err != nil {
		return err
	}
	if api.Path, err = writeLauncher(s.dir, filepath.Join(assets, "kube-apiserver"), variables...); err != nil {
		return err
	}
	egress, err := s.network.listen(s.dir)
	if err != nil {
		return err
	}
	api.Configure().
		Set("egress-selector-config-file", egress).
		Set("service-cluster-ip-range", "10.96.0.0/16").
		// A laptop may have no address but loopback.
		Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none").
		// No controller would remove the finalizers that these two add.
		Set("enable-garbage-collector", "false").
		Set("disable-admission-plugins", "ServiceAccount,StorageObjectInUseProtection")
	s.plane = envtest.Environment{
		ControlPlane:             envtest.ControlPlane{Etcd: etcd, APIServer: api},
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: patience,
		ControlPlaneStopTimeout:  patience,
	}
	return nil
}

func (s *server) stop() (err error) {
	if s.plane.Config != nil {
		err = s.plane.Stop()
	}
	return errors.Join(err, os.RemoveAll(s.dir))
}
