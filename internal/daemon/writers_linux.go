package daemon

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/staged-installer/installer/internal/source"
)

// beingWritten returns a source file in or below the paths that some program has open for writing, or "".
func beingWritten(paths []string) (file string) {
	for _, path := range paths {
		path, _ = filepath.EvalSymlinks(path)
		_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
			hidden := name != path && strings.HasPrefix(filepath.Base(name), ".")
			switch {
			case err != nil:
				return err // Loading reports it.
			case hidden && entry.IsDir():
				return filepath.SkipDir
			case !hidden && (name == path || source.IsManifestName(name) || isChartPart(name)) && hasWriter(name):
				file = name
			}
			return nil
		})
	}
	return file
}

func isChartPart(name string) bool {
	return filepath.Ext(name) == ".tpl" || filepath.Ext(name) == ".tgz"
}

// hasWriter asks for a read lease, which Linux refuses for that reason. It cannot tell for another user's file.
func hasWriter(name string) bool {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	descriptor, err := unix.Open(name, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	// Closing the file ends the lease.
	defer func() { _ = unix.Close(descriptor) }()
	var system unix.Statfs_t
	if unix.Fstatfs(descriptor, &system) != nil || isRemote(uint32(system.Type)) {
		return false
	}
	_, err = unix.FcntlInt(uintptr(descriptor), unix.F_SETLEASE, unix.F_RDLCK)
	return errors.Is(err, unix.EAGAIN)
}

// isRemote reports whether a file system refuses a lease also for want of its server's leave.
func isRemote(kind uint32) bool {
	return kind == unix.NFS_SUPER_MAGIC || kind == unix.CIFS_SUPER_MAGIC || kind == unix.SMB2_SUPER_MAGIC
}
