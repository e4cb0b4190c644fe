package render

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/staged-installer/installer/internal/source"
)

// kustomizationAt returns the folder to build, if a source names a kustomization or its folder.
func kustomizationAt(ref string) (dir string, found bool) {
	if !source.IsLocal(ref) {
		return "", false
	}
	if isKustomization(ref) && exists(ref) {
		ref = filepath.Dir(ref)
	}
	return ref, slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool {
		return exists(filepath.Join(ref, name))
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(name))
}

// kustomize builds a folder as kubectl kustomize does: with no plugins, and no file from outside its root.
func kustomize(files filesys.FileSystem, dir, name string) ([]source.File, error) {
	// The library keeps its OpenAPI schema in a global.
	kustomizing.Lock()
	defer kustomizing.Unlock()
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, dir)
	if err != nil {
		return nil, fmt.Errorf("%s: kustomize: %w", name, err)
	}
	content, err := resources.AsYaml()
	if len(content) > source.MaxBytes {
		err = fmt.Errorf("%s: %w", name, source.ErrTooLarge)
	}
	return []source.File{{Name: name + " (as built)", Content: content}}, err
}

var kustomizing sync.Mutex
