package source

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/staged-installer/installer/internal/config"
)

var errTooLarge = fmt.Errorf("larger than %d MiB; split it into several sources", maxBytes>>20)

func readLimited(name string, reader io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(reader, maxBytes+1))
	if len(content) > maxBytes {
		err = errTooLarge
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return content, nil
}

func gunzip(f file) (file, error) {
	if !bytes.HasPrefix(f.content, []byte{0x1f, 0x8b}) {
		return f, nil
	}
	reader, err := gzip.NewReader(bytes.NewReader(f.content))
	if err != nil {
		return f, fmt.Errorf("%s: %w", f.name, err)
	}
	f.content, err = readLimited(f.name, reader)
	return f, err
}

// readPath reads a file, builds a kustomization, or reads every manifest in and below a folder.
func readPath(path string) ([]file, error) {
	if _, err := os.Stat(path); err == nil && isKustomization(path) {
		path = filepath.Dir(path)
	}
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if _, err := os.Stat(filepath.Join(path, name)); err == nil {
			return kustomize(filesys.MakeFsOnDisk(), path, path)
		}
	}
	names, err := manifestsAt(path, nil)
	if err != nil {
		return nil, err
	}
	var files []file
	total := 0
	for _, name := range names {
		content, err := readFile(name)
		if err != nil {
			return nil, err
		}
		if total += len(content); total > maxBytes {
			return nil, fmt.Errorf("%s: %w", path, errTooLarge)
		}
		if name == path || !isConfig(content) {
			files = append(files, file{name, content})
		}
	}
	return files, nil
}

// isConfig recognises installer.yaml, which often lies in the folder that it names. A ConfigMap that holds one is not.
func isConfig(content []byte) bool {
	const largestConfig = 1 << 20
	if len(content) > largestConfig {
		return false
	}
	text, _ := PlainText("", content)
	if !bytes.Contains(text, []byte(config.APIVersion)) {
		return false
	}
	var header struct {
		APIVersion string `yaml:"apiVersion"`
	}
	return len(splitYAML("", text)) == 1 && yaml.Unmarshal(text, &header) == nil && header.APIVersion == config.APIVersion
}

func readFile(name string) ([]byte, error) {
	opened, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = opened.Close() }()
	return readLimited(name, opened)
}

// manifestsAt follows links, as a mounted ConfigMap is made of them. Parents guards against loops.
func manifestsAt(path string, parents []fs.FileInfo) ([]string, error) {
	named := len(parents) == 0
	info, err := os.Stat(path)
	switch {
	case err != nil && (named || isManifestName(path)):
		return nil, err
	case err != nil, slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }):
		return nil, nil //nolint:nilerr // A broken link that is no manifest does not matter.
	case !info.IsDir() && (named || isManifestName(path)):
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

func isManifestName(name string) bool {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
	return extension == ".yaml" || extension == ".yml" || extension == ".json"
}
