package source

import (
	"os"
	"path/filepath"
	"strings"
)

// cachePath returns where the pinned content of an address is kept. The address and the mirror are part of the key:
// with the pin alone, a new address whose pin was not updated would get the old content.
func (l *Loader) cachePath(pin, address string) string {
	_, query, _ := strings.Cut(address, "?")
	key := strings.Join([]string{Name(l.Mirror), Name(address), query}, "\n")
	return filepath.Join(l.CacheDir, pin, checksum([]byte(key)))
}

// readCache reports a hit only if what it finds still matches the pin.
func (l *Loader) readCache(pin string, addresses []string) ([]File, bool) {
	if l.CacheDir == "" || pin == "" {
		return nil, false
	}
	files := make([]File, len(addresses))
	for i, address := range addresses {
		content, err := readFile(l.cachePath(pin, address))
		if err != nil {
			return nil, false
		}
		files[i] = File{Name(address), content}
	}
	return files, digestOf(files) == pin
}

// writeCache ignores failures: a pod's home is often read-only, and the cache only saves a download.
func (l *Loader) writeCache(pin string, addresses []string, files []File) {
	if l.CacheDir == "" || pin == "" || os.MkdirAll(filepath.Join(l.CacheDir, pin), 0o700) != nil {
		return
	}
	for i, address := range addresses {
		_ = os.WriteFile(l.cachePath(pin, address), files[i].Content, 0o600)
	}
}
