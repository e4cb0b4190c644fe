package source

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/config"
)

// readPath reads a file, or every manifest in and below a folder.
func readPath(path string) ([]File, error) {
	names, err := manifestsAt(path, nil)
	if err != nil {
		return nil, err
	}
	if sizeOf(names...) > MaxBytes {
		return nil, fmt.Errorf("%s: %w", path, ErrTooLarge)
	}
	var files []File
	for _, name := range names {
		content, err := readFile(name)
		if err != nil {
			return nil, err
		}
		// installer.yaml often lies in the folder that it names.
		if name == path || !config.IsInstallation(content) {
			files = append(files, File{name, content})
		}
	}
	return files, nil
}

// sizeOf leaves a file that cannot be read to the read, which names the cause.
func sizeOf(names ...string) (total int64) {
	for _, name := range names {
		if info, err := os.Stat(name); err == nil {
			total += info.Size()
		}
	}
	return total
}

func readFile(name string) ([]byte, error) {
	opened, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = opened.Close() }()
	return ReadLimited(name, opened)
}

// manifestsAt follows links, as a mounted ConfigMap is made of them. Parents guards against loops.
func manifestsAt(path string, parents []fs.FileInfo) ([]string, error) {
	named := len(parents) == 0
	info, err := os.Stat(path)
	switch {
	case err != nil && (named || IsManifestName(path)):
		return nil, err
	case err != nil, slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }):
		return nil, nil //nolint:nilerr // A broken link that is no manifest does not matter.
	case !info.IsDir() && (named || IsManifestName(path)):
		return []string{path}, nil
	case !info.IsDir():
		return nil, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		// Hidden entries are .git, editors' files and a mounted ConfigMap's ..data.
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		below, err := manifestsAt(filepath.Join(path, entry.Name()), append(parents, info))
		if err != nil {
			return nil, err
		}
		names = append(names, below...)
	}
	return names, nil
}

// IsManifestName reports whether a file in a folder or archive is read as a manifest.
func IsManifestName(name string) bool {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
	return extension == ".yaml" || extension == ".yml" || extension == ".json"
}
