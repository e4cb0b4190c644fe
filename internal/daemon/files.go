package daemon

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"
)

// quiet lets a burst of writes cost one reading.
const quiet = 300 * time.Millisecond

// fileWatcher watches folders, not files, since editors and ConfigMap volumes swap files rather than write them.
type fileWatcher struct {
	watcher *fsnotify.Watcher
	changed chan struct{}
	paths   atomic.Pointer[[]string]
}

func newFileWatcher() (*fileWatcher, error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &fileWatcher{watcher: watcher, changed: make(chan struct{}, 1)}
	go w.relay()
	return w, nil
}

func (w *fileWatcher) relay() {
	var rested <-chan time.Time
	for {
		select {
		case event, open := <-w.watcher.Events:
			if !open {
				return
			}
			if w.concerns(event.Name) {
				rested = time.After(quiet)
			}
		case <-w.watcher.Errors:
			rested = time.After(quiet) // Events were lost.
		case <-rested:
			select {
			case w.changed <- struct{}{}:
			default:
			}
		}
	}
}

// concerns leaves out a file's neighbours, such as a log that the daemon itself writes.
func (w *fileWatcher) concerns(name string) bool {
	paths := w.paths.Load()
	return filepath.Base(name) == "..data" || (paths != nil && slices.ContainsFunc(*paths, func(path string) bool {
		relative, err := filepath.Rel(path, name)
		return err == nil && filepath.IsLocal(relative) && !strings.HasSuffix(name, ".log") && !strings.HasSuffix(name, ".out")
	}))
}

// watch follows the paths, and reports whether that took a folder which was not yet watched.
func (w *fileWatcher) watch(paths []string) (grew bool) {
	paths = slices.Clone(paths)
	for i, path := range paths {
		paths[i], _ = filepath.Abs(path)
	}
	w.paths.Store(&paths)
	// A folder that is watched under another name is accepted, and not listed.
	before := len(w.watcher.WatchList())
	add := func(dir string) { _ = w.watcher.Add(dir) }
	for _, path := range paths {
		add(filepath.Dir(path))
		_ = filepath.WalkDir(path, func(dir string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err // Loading reports it.
			case !entry.IsDir():
			case dir != path && strings.HasPrefix(entry.Name(), "."):
				return filepath.SkipDir
			default:
				add(dir)
			}
			return nil
		})
	}
	return len(w.watcher.WatchList()) > before
}

func (w *fileWatcher) close() { _ = w.watcher.Close() }
