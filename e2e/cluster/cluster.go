//go:build linux

// Package cluster runs real Kubernetes in private Linux namespaces, without Docker. It needs root.
//
// The program that calls Start runs again, inside those namespaces, as the control plane's and each
// node's supervisor; so its main or TestMain must begin with Init.
package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

const (
	roleVariable = "STAGED_INSTALLER_CLUSTER_ROLE"
	dirPrefix    = "staged-installer-e2e-"
)

// layout is what a supervisor is told.
type layout struct {
	Dir   string
	Tools string
	Nodes int
	// Shared means that tests run on the cluster side by side.
	Shared bool
	// Node is the supervisor's own node, or 0 for the control plane.
	Node    int
	Cgroups []cgroup
}

func (l layout) path(parts ...string) string {
	return filepath.Join(append([]string{l.Dir}, parts...)...)
}
func (l layout) tool(name string) string { return filepath.Join(l.Tools, "bin", name) }

// environment lets the unpacked programs find each other and their libraries.
func (l layout) environment() []string {
	libraries, _ := filepath.Glob(filepath.Join(l.Tools, "root/usr/lib/*-linux-gnu"))
	library := append(libraries, "")[0]
	role, _ := json.Marshal(l)
	return []string{
		"PATH=" + filepath.Join(l.Tools, "bin") + ":/usr/sbin:/usr/bin:/sbin:/bin",
		"LD_LIBRARY_PATH=" + library, "XTABLES_LIBDIR=" + filepath.Join(library, "xtables"), roleVariable + "=" + string(role),
		// The cluster shares its cores with the tests, so it spends memory to collect garbage less often.
		"GOGC=400", "GOMEMLIMIT=2GiB",
	}
}

// Init turns this process into a supervisor if it was started as one. It returns in any other case.
func Init() {
	role := os.Getenv(roleVariable)
	if role == "" {
		return
	}
	var l layout
	err := json.Unmarshal([]byte(role), &l)
	if err == nil && l.Node == 0 {
		err = runControlPlane(l)
	} else if err == nil {
		err = runNode(l)
	}
	fmt.Fprintln(os.Stderr, "supervisor ended:", err)
	os.Exit(1)
}

// Cluster is a running cluster.
type Cluster struct {
	layout
	// Address is where the API is relayed to, on loopback.
	Address string
	// Admin has all rights, and is left out of the audit log.
	Admin *rest.Config

	audit     auditIndex
	authority *authority
	lock      *os.File
	listener  net.Listener
	process   *exec.Cmd
	// alive ends with that process.
	alive context.Context
	// lifeline is the control plane's stdin. When this process dies, it closes, and the cluster ends.
	lifeline io.WriteCloser
	// load is the command that puts images into a borrowed cluster.
	load string
}

// Start brings up a cluster with the programs that fetch-tools.sh put into tools.
func Start(ctx context.Context, tools string, nodes int) (*Cluster, error) {
	return start(ctx, layout{Tools: tools, Nodes: nodes})
}

// StartShared brings up one node for tests that run side by side.
func StartShared(ctx context.Context, tools string) (*Cluster, error) {
	return start(ctx, layout{Tools: tools, Nodes: 1, Shared: true})
}

func start(ctx context.Context, l layout) (*Cluster, error) {
	if os.Geteuid() != 0 {
		return nil, errors.New("the test cluster needs root")
	}
	clearLeftovers()
	c := &Cluster{layout: l}
	for _, step := range []func(context.Context) error{c.prepare, c.launch, c.awaitStart} {
		if err := step(ctx); err != nil {
			err = fmt.Errorf("starting the test cluster: %w\n%s", err, c.logTails())
			return nil, errors.Join(err, c.Stop())
		}
	}
	return c, nil
}

func (c *Cluster) prepare(ctx context.Context) (err error) {
	if c.Dir, c.lock, err = claimDir(); err != nil {
		return err
	}
	if c.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"); err != nil {
		return err
	}
	c.Address = c.listener.Addr().String()
	if err := errors.Join(os.Mkdir(c.path("log"), 0o700), c.createCredentials(), os.WriteFile(c.path("audit.yaml"), []byte(auditPolicy), 0o600)); err != nil {
		return err
	}
	c.Admin, err = clientcmd.BuildConfigFromFlags("", c.AdminKubeconfig())
	if err == nil {
		c.Admin.QPS, c.Admin.WarningHandler = -1, rest.NoWarnings{}
	}
	return err
}

func (c *Cluster) launch(context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if c.Cgroups, err = createCgroups(c.Dir); err != nil {
		return err
	}
	go relay(c.listener, "unix", c.path(apiSocket), pipe)
	// As process 1, tini reaps the containers' shims, and its end is that of everything else.
	if c.process, err = c.command("control-plane", c.tool("tini-static"), "--", self); err != nil {
		return err
	}
	c.process.SysProcAttr = &syscall.SysProcAttr{
		Setsid:     true,
		Cloneflags: syscall.CLONE_NEWPID | syscall.CLONE_NEWNS | syscall.CLONE_NEWNET | syscall.CLONE_NEWUTS | syscall.CLONE_NEWIPC,
	}
	if c.lifeline, err = c.process.StdinPipe(); err != nil {
		return err
	}
	if err := c.process.Start(); err != nil {
		return err
	}
	alive, ended := context.WithCancel(context.Background())
	c.alive = alive
	go func() {
		_ = c.process.Wait()
		ended()
	}()
	return nil
}

// awaitStart gives up as soon as the control plane has ended.
func (c *Cluster) awaitStart(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(c.alive, func() { cancel(errors.New("its control plane has ended")) })()
	err := c.LoadImage(ctx, Image{Names: []string{pauseImage}, Entrypoint: []string{"/bin/sleep", "2147483647"}})
	if err == nil {
		err = c.awaitReady(ctx)
	}
	return cmp.Or(context.Cause(ctx), err)
}

func (c *Cluster) awaitReady(ctx context.Context) error {
	client, err := kubernetes.NewForConfig(c.Admin)
	if err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, Patience(3*time.Minute), true, func(ctx context.Context) (bool, error) {
		nodes, listErr := client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
		_, getErr := client.CoreV1().ConfigMaps(corev1.NamespaceDefault).Get(ctx, "kube-root-ca.crt", metav1.GetOptions{})
		ready := 0
		for _, node := range nodes.Items {
			// A new node is tainted until it is Ready.
			if len(node.Spec.Taints) == 0 && len(node.Status.Conditions) > 0 {
				ready++
			}
		}
		return listErr == nil && getErr == nil && ready == c.Nodes, nil
	})
}

// RestartAPIServer kills the API server; its supervisor starts it again.
func (c *Cluster) RestartAPIServer() error {
	_, err := io.WriteString(c.lifeline, "restart\n")
	return err
}

// Kubectl returns the path of kubectl.
func (c *Cluster) Kubectl() string { return c.tool("kubectl") }

// Stop ends every process of the cluster, and removes its files and cgroups.
func (c *Cluster) Stop() error {
	if c.listener != nil {
		_ = c.listener.Close()
	}
	if c.alive != nil {
		_ = c.process.Process.Kill()
		<-c.alive.Done()
	}
	if c.lock == nil {
		return nil
	}
	return errors.Join(remove(c.Dir), c.lock.Close())
}

// Inside returns a command line that runs a program in the cluster's network, and the kubeconfig that works there.
// It is for a program that listens on every address.
func (c *Cluster) Inside(program string, args ...string) (line []string, kubeconfig string) {
	return append([]string{"nsenter", fmt.Sprintf("--net=/proc/%d/ns/net", c.process.Process.Pid), program}, args...), c.path(innerKubeconfig)
}
