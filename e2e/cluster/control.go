//go:build linux

package cluster

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/tools/clientcmd"
)

// These addresses exist only inside the cluster's own network namespaces.
const (
	controlPlaneIP = "10.213.0.1"
	apiServiceIP   = "10.96.0.1"
)

func nodeIP(node int) string    { return fmt.Sprintf("10.213.0.%d", 10+node) }
func podSubnet(node int) string { return fmt.Sprintf("10.214.%d.0/24", node) }

// runControlPlane returns when its stdin closes, which ends the cluster.
func runControlPlane(l layout) error {
	err := errors.Join(joinCgroups(l.Cgroups, "control-plane"),
		unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""), unix.Mount("proc", "/proc", "proc", 0, ""))
	if err != nil {
		return err
	}
	err = errors.Join(l.shieldSysctls(), enableForwarding(),
		l.ip("link set lo up", "link add br0 type bridge", "addr add "+controlPlaneIP+"/24 dev br0", "link set br0 up"))
	if err != nil {
		return err
	}
	door, err := new(net.ListenConfig).Listen(context.Background(), "unix", l.path(apiSocket))
	if err != nil {
		return err
	}
	go relay(door, "tcp", "127.0.0.1:6443", pipe)
	apiServer, err := l.startAPIServer(true)
	if err != nil {
		return err
	}
	go func() {
		if err := l.startTheRest(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}()
	for lines := bufio.NewScanner(os.Stdin); lines.Scan() && err == nil; {
		_ = apiServer.Process.Kill()
		_ = apiServer.Wait()
		apiServer, err = l.startAPIServer(false)
	}
	return err
}

// shieldSysctls shows the kubelet private files in place of the machine-wide settings that it rewrites.
func (l layout) shieldSysctls() (err error) {
	for setting, value := range map[string]string{
		"vm/overcommit_memory": "1", "vm/panic_on_oom": "0", "kernel/panic": "10", "kernel/panic_on_oops": "1",
		"kernel/keys/root_maxkeys": "1000000", "kernel/keys/root_maxbytes": "25000000",
	} {
		original, standIn := filepath.Join("/proc/sys", setting), l.path("sysctl-"+filepath.Base(setting))
		if _, statErr := os.Stat(original); statErr == nil {
			err = errors.Join(err, os.WriteFile(standIn, []byte(value+"\n"), 0o600), unix.Mount(standIn, original, "", unix.MS_BIND, ""))
		}
	}
	return err
}

func (l layout) startAPIServer(withEtcd bool) (*exec.Cmd, error) {
	const etcd = "http://127.0.0.1:2379"
	if withEtcd {
		if _, err := l.daemon("etcd", "--data-dir", l.path("etcd"), "--listen-client-urls", etcd, "--advertise-client-urls", etcd, "--unsafe-no-fsync"); err != nil {
			return nil, err
		}
	}
	certificate, key := l.path(certificateFile), l.path(keyFile)
	return l.daemon("kube-apiserver", "--etcd-servers", etcd, "--advertise-address", controlPlaneIP,
		"--tls-cert-file", certificate, "--tls-private-key-file", key, "--client-ca-file", certificate, "--cert-dir", l.Dir,
		"--authorization-mode", "RBAC", "--service-cluster-ip-range", "10.96.0.0/16",
		"--service-account-issuer", "https://kubernetes.default.svc", "--service-account-key-file", key, "--service-account-signing-key-file", key,
		"--kubelet-preferred-address-types", "InternalIP", "--enable-aggregator-routing",
		"--audit-policy-file", l.path("audit.yaml"), "--audit-log-path", l.path(auditFile), "--audit-log-maxsize", "4096")
}

func (l layout) startTheRest() error {
	kubeconfig := l.path(innerKubeconfig)
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	api := discovery.NewDiscoveryClientForConfigOrDie(config).RESTClient()
	err = wait.PollUntilContextCancel(context.Background(), 100*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		return api.Get().AbsPath("/readyz").Do(ctx).Error() == nil, nil
	})
	common := []string{"--kubeconfig", kubeconfig, "--leader-elect=false", "--secure-port", "0"}
	_, schedulerErr := l.daemon("kube-scheduler", common...)
	_, managerErr := l.daemon("kube-controller-manager", append(common, "--kube-api-qps", "200", "--kube-api-burst", "400",
		"--service-account-private-key-file", l.path(keyFile), "--root-ca-file", l.path(certificateFile), "--flex-volume-plugin-dir", l.path("flex"))...)
	err = errors.Join(err, schedulerErr, managerErr, l.startDNS())
	for node := 1; node <= l.Nodes; node++ {
		err = errors.Join(err, l.startNode(node))
	}
	return err
}

// dnsConfig forwards nothing, so only the cluster's own names resolve.
const dnsConfig = `cluster.local {
  bind %s
  kubernetes {
    kubeconfig %s %s
  }
}
`

// startDNS runs CoreDNS beside the API server. As a pod it would need an image, and would be in the way of drains.
func (l layout) startDNS() error {
	path := l.path("Corefile")
	if err := os.WriteFile(path, fmt.Appendf(nil, dnsConfig, controlPlaneIP, l.path(innerKubeconfig), contextName), 0o600); err != nil {
		return err
	}
	_, err := l.daemon("coredns", "-conf", path)
	return err
}

func (l layout) startNode(node int) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	theirs := l
	theirs.Node = node
	command, err := theirs.command(fmt.Sprintf("node-%d", node), self)
	if err != nil {
		return err
	}
	command.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS | syscall.CLONE_NEWUTS}
	plugged, err := command.StdinPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	return errors.Join(l.ip(
		fmt.Sprintf("link add veth%d type veth peer name eth0 netns %d", node, command.Process.Pid),
		fmt.Sprintf("link set veth%d master br0 up", node),
		fmt.Sprintf("route add %s via %s", podSubnet(node), nodeIP(node)),
	), plugged.Close())
}
