//go:build linux

package cluster

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// claimDir makes a state folder, and locks it for as long as this process lives.
func claimDir() (string, *os.File, error) {
	// Not TMPDIR: the paths of sockets below it must stay short.
	dir, err := os.MkdirTemp("/tmp", dirPrefix)
	if err != nil {
		return "", nil, err
	}
	lock, err := lockDir(dir)
	return dir, lock, err
}

func lockDir(dir string) (*os.File, error) {
	lock, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// clearLeftovers removes the folders and cgroups of clusters whose owner was killed.
func clearLeftovers() {
	dirs, _ := filepath.Glob(filepath.Join("/tmp", dirPrefix+"*"))
	for _, dir := range dirs {
		lock, err := lockDir(dir)
		if err != nil {
			continue
		}
		// Anyone can make a folder in /tmp; only root's may name cgroups to remove.
		if info, err := lock.Stat(); err == nil && info.Sys().(*syscall.Stat_t).Uid == 0 {
			_ = remove(dir)
		}
		_ = lock.Close()
	}
}

func remove(dir string) error {
	if err := removeCgroups(dir); err != nil {
		return err
	}
	return os.RemoveAll(dir)
}
