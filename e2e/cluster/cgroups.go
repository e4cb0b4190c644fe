//go:build linux

package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	cgroupRoot = "/sys/fs/cgroup"
	// cgroupList is the file in the state folder from which a later run learns what to remove.
	cgroupList = "cgroups.json"
)

// cgroup is the cluster's folder in one hierarchy.
type cgroup struct {
	// Controllers is as in /proc/self/cgroup: "" for version 2.
	Controllers string
	Path        string
}

func onlyVersion2() bool {
	var stat unix.Statfs_t
	return unix.Statfs(cgroupRoot, &stat) == nil && stat.Type == unix.CGROUP2_SUPER_MAGIC
}

// placeCgroups chooses folders near the caller's own, so that its limits also hold for the cluster.
func placeCgroups(own, name string, version2 bool) []cgroup {
	var groups []cgroup
	for line := range strings.Lines(own) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		controllers, path := fields[1], fields[2]
		switch {
		case version2 && controllers == "":
			// A version 2 cgroup that has processes cannot pass controllers down, so this one is a sibling.
			groups = append(groups, cgroup{Path: filepath.Join(cgroupRoot, filepath.Dir(path), name)})
		case version2:
		case controllers == "":
			groups = append(groups, cgroup{Path: filepath.Join(cgroupRoot, "unified", path, name)})
		default:
			groups = append(groups, cgroup{controllers, filepath.Join(cgroupRoot, strings.TrimPrefix(controllers, "name="), path, name)})
		}
	}
	return groups
}

func createCgroups(dir string) ([]cgroup, error) {
	own, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return nil, err
	}
	groups := slices.DeleteFunc(placeCgroups(string(own), filepath.Base(dir), onlyVersion2()), func(group cgroup) bool {
		_, err := os.Stat(filepath.Dir(group.Path))
		return err != nil // The hierarchy is not mounted.
	})
	list, err := json.Marshal(groups)
	if err != nil {
		return nil, err
	}
	err = os.WriteFile(filepath.Join(dir, cgroupList), list, 0o600)
	for _, group := range groups {
		err = errors.Join(err, createCgroup(group.Path))
		if onlyVersion2() {
			err = errors.Join(err, passControllersDown(group.Path))
		}
	}
	return groups, err
}

func createCgroup(path string) error {
	if err := os.Mkdir(path, 0o755); err != nil {
		return err
	}
	// A version 1 cpuset starts empty, and then takes no process.
	for _, file := range []string{"cpuset.cpus", "cpuset.mems"} {
		if value, err := os.ReadFile(filepath.Join(path, "..", file)); err == nil && !onlyVersion2() {
			if err := os.WriteFile(filepath.Join(path, file), value, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

func passControllersDown(path string) error {
	available, err := os.ReadFile(filepath.Join(path, "cgroup.controllers"))
	if err != nil {
		return err
	}
	controllers := strings.Fields(string(available))
	for _, needed := range []string{"cpu", "cpuset", "memory", "pids"} {
		if !slices.Contains(controllers, needed) {
			return fmt.Errorf("the kubelet needs the %s controller in %s; start this program through make, or e2e/as-root.sh", needed, path)
		}
	}
	return os.WriteFile(filepath.Join(path, "cgroup.subtree_control"), []byte("+"+strings.Join(controllers, " +")), 0)
}

// joinCgroups moves this process into a new child of each folder.
func joinCgroups(groups []cgroup, child string) (err error) {
	for _, group := range groups {
		path := filepath.Join(group.Path, child)
		err = errors.Join(err, createCgroup(path), os.WriteFile(filepath.Join(path, "cgroup.procs"), []byte("0"), 0))
	}
	return err
}

// mountOwnCgroups shows this thread, and what it starts, its own cgroups as the root.
func mountOwnCgroups(groups []cgroup) error {
	version2 := onlyVersion2()
	if err := unix.Unshare(unix.CLONE_NEWCGROUP); err != nil {
		return err
	}
	if version2 {
		return errors.Join(unix.Unmount(cgroupRoot, unix.MNT_DETACH), unix.Mount("cgroup2", cgroupRoot, "cgroup2", 0, ""),
			joinCgroups([]cgroup{{Path: cgroupRoot}}, "daemons"), passControllersDown(cgroupRoot))
	}
	err := unix.Mount("tmpfs", cgroupRoot, "tmpfs", 0, "")
	for _, group := range groups {
		if group.Controllers != "" {
			path := filepath.Join(cgroupRoot, strings.TrimPrefix(group.Controllers, "name="))
			options := strings.Replace(group.Controllers, "name=", "none,name=", 1)
			err = errors.Join(err, os.Mkdir(path, 0o755), unix.Mount("cgroup", path, "cgroup", 0, options))
		}
	}
	return err
}

// removeCgroups retries, because the kernel takes a moment to end a namespace's processes.
func removeCgroups(dir string) error {
	var groups []cgroup
	if list, err := os.ReadFile(filepath.Join(dir, cgroupList)); err == nil {
		_ = json.Unmarshal(list, &groups)
	}
	var last error
	_ = wait.PollUntilContextTimeout(context.Background(), 50*time.Millisecond, Patience(20*time.Second), true, func(context.Context) (bool, error) {
		last = nil
		for _, group := range groups {
			last = errors.Join(last, removeTree(group.Path))
		}
		return last == nil, nil
	})
	return last
}

func removeTree(path string) error {
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if entry.IsDir() {
			err = errors.Join(err, removeTree(filepath.Join(path, entry.Name())))
		}
	}
	return errors.Join(err, os.Remove(path))
}
