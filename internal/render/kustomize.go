package render

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/staged-installer/installer/internal/config"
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
func kustomize(files filesys.FileSystem, dir, name string, aliases *config.AliasBudget) ([]source.File, error) {
	// The library keeps its OpenAPI schema in a global.
	kustomizing.Lock()
	defer kustomizing.Unlock()
	guarded := newGuardedFiles(files, aliases)
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(guarded, dir)
	if guarded.refusal != nil {
		return nil, guarded.refusal
	}
	// For a component, the library keeps the cause only as text.
	if err != nil && strings.Contains(err.Error(), "no 'git' program") {
		return nil, fmt.Errorf("%s: the kustomization has a remote base, which needs git, and there is none here, as in the installer's image; "+
			"copy the base in with kustomize localize, or publish the output of installer render", name)
	}
	var content []byte
	if err == nil {
		content, err = printResources(resources)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: kustomize: %w", name, withoutValues(err, guarded.secrets))
	}
	return []source.File{{Name: name + " (as built)", Content: content}}, nil
}

// printResources gives the text of kubectl kustomize. The library's own function would put a whole object in its error.
func printResources(resources resmap.ResMap) (content []byte, err error) {
	for i, resource := range resources.Resources() {
		text, err := resource.AsYAML()
		if err != nil {
			return nil, fmt.Errorf("%s/%s: %w", resource.GetKind(), resource.GetName(), err)
		}
		if i > 0 {
			content = append(content, "---\n"...)
		}
		if content = append(content, text...); len(content) > source.MaxBytes {
			return nil, source.ErrTooLarge
		}
	}
	return content, nil
}

var kustomizing sync.Mutex
