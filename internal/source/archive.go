package source

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

func isTar(content []byte) bool {
	return len(content) > 512 && bytes.HasPrefix(content[257:], []byte("ustar"))
}

// manifestsInArchive reads an archive as it would read the same folder. Nothing touches the disk.
func manifestsInArchive(archive file) ([]file, error) {
	entries, err := untar(archive.content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", archive.name, err)
	}
	names := slices.Sorted(maps.Keys(entries))
	// An archive is often wrapped in one folder.
	top := "."
	if folder, _, nested := strings.Cut(append(names, "")[0], "/"); nested &&
		!slices.ContainsFunc(names, func(name string) bool { return !strings.HasPrefix(name, folder+"/") }) {
		top = folder
	}
	if slices.ContainsFunc(names, func(name string) bool { return path.Dir(name) == top && isKustomization(name) }) {
		memory := filesys.MakeFsInMemory()
		for name, content := range entries {
			err = errors.Join(err, memory.WriteFile("/"+name, content))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", archive.name, err)
		}
		return kustomize(memory, path.Join("/", top), archive.name)
	}
	var files []file
	for _, name := range names {
		hidden := strings.HasPrefix(name, ".") || strings.Contains(name, "/.")
		if isManifestName(name) && !hidden && !isConfig(entries[name]) {
			files = append(files, file{archive.name + "/" + name, entries[name]})
		}
	}
	return files, nil
}

func untar(content []byte) (map[string][]byte, error) {
	entries, total := map[string][]byte{}, int64(0)
	for reader := tar.NewReader(bytes.NewReader(content)); ; {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return entries, nil
		} else if err != nil {
			return nil, fmt.Errorf("the archive is damaged: %w", err)
		}
		name := path.Clean(header.Name)
		// A sparse entry can be far larger than the archive.
		switch total += header.Size; {
		case !filepath.IsLocal(name):
			return nil, fmt.Errorf("entry %q is outside the archive's folder; pack it again with relative paths", header.Name)
		case total > maxBytes:
			return nil, errTooLarge
		case header.Typeflag == tar.TypeReg:
			if entries[name], err = io.ReadAll(reader); err != nil {
				return nil, fmt.Errorf("the archive is damaged: %w", err)
			}
		case header.Linkname != "" && isManifestName(name):
			return nil, fmt.Errorf("entry %q is a link; pack the file itself, as with tar --dereference", header.Name)
		}
	}
}

func isKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(name))
}

// kustomize builds a folder as kubectl kustomize does: with no plugins, and no file from outside its root.
func kustomize(files filesys.FileSystem, dir, name string) ([]file, error) {
	// The library keeps its OpenAPI schema in a global.
	kustomizing.Lock()
	defer kustomizing.Unlock()
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, dir)
	if err != nil {
		return nil, fmt.Errorf("%s: kustomize: %w", name, err)
	}
	content, err := resources.AsYaml()
	if len(content) > maxBytes {
		err = fmt.Errorf("%s: %w", name, errTooLarge)
	}
	return []file{{name + " (as built)", content}}, err
}

var kustomizing sync.Mutex
