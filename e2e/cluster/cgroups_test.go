//go:build linux

package cluster

import (
	"fmt"
	"testing"
)

func TestPlaceCgroups(t *testing.T) {
	for _, test := range []struct {
		own      string
		version2 bool
		want     string
	}{
		{"3:cpu,cpuacct:/jobs\n1:name=systemd:/\n0::/\n", false,
			"[{cpu,cpuacct /sys/fs/cgroup/cpu,cpuacct/jobs/c} {name=systemd /sys/fs/cgroup/systemd/c} { /sys/fs/cgroup/unified/c}]"},
		{"0::/user.slice/session-1.scope\n", true, "[{ /sys/fs/cgroup/user.slice/c}]"},
		{"1:net_cls:/\n0::/\n", true, "[{ /sys/fs/cgroup/c}]"},
	} {
		if got := fmt.Sprint(placeCgroups(test.own, "c", test.version2)); got != test.want {
			t.Errorf("%q: got %s, want %s", test.own, got, test.want)
		}
	}
}
