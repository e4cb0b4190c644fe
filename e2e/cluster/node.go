//go:build linux

package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	"k8s.io/apimachinery/pkg/util/wait"
)

const pauseImage = "images.test/pause:1"

func (l layout) home(node int, parts ...string) string {
	return l.path(append([]string{fmt.Sprintf("node%d", node)}, parts...)...)
}

func (l layout) runtimeSocket(node int) string { return l.home(node, "containerd.sock") }

func runNode(l layout) error {
	// A cgroup namespace belongs to one thread, and the daemons must inherit it.
	runtime.LockOSThread()
	name := fmt.Sprintf("node%d", l.Node)
	// The control plane closes stdin once it has plugged in eth0.
	if _, err := io.Copy(io.Discard, os.Stdin); err != nil {
		return err
	}
	err := errors.Join(joinCgroups(l.Cgroups, name), mountOwnCgroups(l.Cgroups), unix.Sethostname([]byte(name)), l.writeNodeFiles(), enableForwarding(),
		l.ip("link set lo up", "addr add "+nodeIP(l.Node)+"/24 dev eth0", "link set eth0 up", "route add default via "+controlPlaneIP),
		unix.Mount("tmpfs", "/run", "tmpfs", 0, ""),
		unix.Mount(l.home(l.Node, "log"), "/var/log", "", unix.MS_BIND, ""),
		unix.Mount(l.home(l.Node, "lib"), "/var/lib", "", unix.MS_BIND, ""),
		unix.Mount("", "/", "", unix.MS_REC|unix.MS_SHARED, ""))
	if err != nil {
		return err
	}
	if _, err := l.daemon("containerd", "--config", l.home(l.Node, "containerd.toml")); err != nil {
		return err
	}
	// The kubelet exits if its runtime does not listen yet.
	if err := awaitSocket(l.runtimeSocket(l.Node)); err != nil {
		return fmt.Errorf("waiting for containerd: %w", err)
	}
	kubeconfig := l.path(innerKubeconfig)
	// The zeros keep kube-proxy from writing machine-wide conntrack settings.
	_, err = l.daemon("kube-proxy", "--kubeconfig", kubeconfig, "--cluster-cidr", "10.214.0.0/16", "--oom-score-adj", "0",
		"--conntrack-max-per-core", "0", "--conntrack-tcp-timeout-established", "0", "--conntrack-tcp-timeout-close-wait", "0")
	if err != nil {
		return err
	}
	kubelet, err := l.daemon("kubelet", "--config", l.home(l.Node, "kubelet.yaml"), "--kubeconfig", kubeconfig, "--node-ip", nodeIP(l.Node))
	if err != nil {
		return err
	}
	return kubelet.Wait()
}

// awaitSocket has no time limit, since the cluster's start has one.
func awaitSocket(path string) error {
	return wait.PollUntilContextCancel(context.Background(), 50*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		connection, err := new(net.Dialer).DialContext(ctx, "unix", path)
		return err == nil && connection.Close() == nil, nil
	})
}

func (l layout) writeNodeFiles() (err error) {
	for _, dir := range []string{"cni", "log", "lib"} {
		err = errors.Join(err, os.MkdirAll(l.home(l.Node, dir), 0o755))
	}
	fill := strings.NewReplacer("HOME", l.home(l.Node), "SOCKET", l.runtimeSocket(l.Node), "SUBNET", podSubnet(l.Node),
		"PAUSE", pauseImage, "PLUGINS", filepath.Join(l.Tools, "root/usr/lib/cni"))
	for name, content := range map[string]string{"cni/pods.conflist": networkConfig, "containerd.toml": runtimeConfig, "kubelet.yaml": kubeletConfig} {
		err = errors.Join(err, os.WriteFile(l.home(l.Node, name), []byte(fill.Replace(content)), 0o600))
	}
	return err
}

const networkConfig = `{
  "name": "pods", "cniVersion": "0.4.0",
  "plugins": [{
    "type": "ptp",
    "ipam": {"type": "host-local", "subnet": "SUBNET", "dataDir": "/run/ipam", "routes": [{"dst": "0.0.0.0/0"}]}
  }]
}`

// Without CAP_SYS_RESOURCE, neither containerd nor the kubelet may lower an OOM score.
const runtimeConfig = `
version = 2
root = "HOME/containerd"
grpc.address = "SOCKET"

[plugins."io.containerd.internal.v1.opt"]
path = "HOME/opt"

[plugins."io.containerd.grpc.v1.cri"]
disable_apparmor = true
restrict_oom_score_adj = true
sandbox_image = "PAUSE"
cni.bin_dir = "PLUGINS"
cni.conf_dir = "HOME/cni"
`

const kubeletConfig = `
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://SOCKET
volumePluginDir: HOME/volume-plugins
resolvConf: ""
clusterDNS: [` + controlPlaneIP + `]
clusterDomain: cluster.local
oomScoreAdj: 0
featureGates: {KubeletInUserNamespace: true}
# Only the cluster's private network can reach the kubelet.
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
# The machine's resources are not the cluster's to manage.
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: 0%, nodefs.inodesFree: 0%, imagefs.available: 0%}
`

func (c *Cluster) ctr(ctx context.Context, node int, args ...string) error {
	return c.run(ctx, "ctr", append([]string{"--address", c.runtimeSocket(node), "--namespace", "k8s.io"}, args...)...)
}

// KillContainer sends SIGKILL to a container, by the ID in its pod's status.
func (c *Cluster) KillContainer(ctx context.Context, node int, id string) error {
	return c.ctr(ctx, node, "tasks", "kill", "--signal", "SIGKILL", strings.TrimPrefix(id, "containerd://"))
}
