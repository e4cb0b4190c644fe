package render

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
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
	guarded := &guardedFiles{FileSystem: files, aliases: aliases}
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(guarded, dir)
	if guarded.refusal != nil {
		return nil, guarded.refusal
	} else if err != nil {
		return nil, fmt.Errorf("%s: kustomize: %w", name, withoutValues(err))
	}
	content, err := resources.AsYaml()
	if len(content) > source.MaxBytes {
		err = fmt.Errorf("%s: %w", name, source.ErrTooLarge)
	}
	return []source.File{{Name: name + " (as built)", Content: content}}, err
}

// quotedConfig matches where kustomize repeats a patch or a generator's literals, which may hold a Secret's values.
var quotedConfig = regexp.MustCompile("(?s) with config: `.*\n`| from \\[patch: \".*\"\\]")

func withoutValues(err error) error {
	return errors.New(quotedConfig.ReplaceAllLiteralString(config.WithoutAnchorNames(err).Error(), ""))
}

var kustomizing sync.Mutex
