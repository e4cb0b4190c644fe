package render

import (
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/source"
)

// PathsOf returns the files and folders of this machine that a source is read from. It needs no build,
// since those of a source that is broken must be watched too.
func PathsOf(from config.Source) []string {
	if from.Repo != "" || !source.IsLocal(from.Ref) {
		return nil
	}
	if dir, found := kustomizationAt(from.Ref); found {
		return withKustomization(nil, dir)
	} else if dir, found := chartFolderAt(from); found {
		whole, _, _ := surveyFolder(dir, from)
		return whole.folders
	}
	return []string{from.Ref}
}

// withKustomization adds a path and, if it is a kustomization's folder, all that it names.
func withKustomization(paths []string, path string) []string {
	if slices.Contains(paths, path) {
		return paths
	}
	paths = append(paths, path)
	// Kustomize takes .. from where a link leads.
	if resolved, err := filepath.EvalSymlinks(path); err == nil && resolved != path {
		return withKustomization(paths, resolved)
	}
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		var kustomization types.Kustomization
		if !readKustomization(filepath.Join(path, name), &kustomization) {
			continue
		}
		paths = append(paths, filepath.Join(path, name))
		for _, ref := range refsOf(kustomization) {
			if ref != "" && source.IsLocal(ref) && !looksInline.MatchString(ref) {
				paths = withKustomization(paths, filepath.Join(path, ref))
			}
		}
	}
	return paths
}

func readKustomization(file string, kustomization *types.Kustomization) bool {
	guarded := newGuardedFiles(filesys.MakeFsOnDisk(), &config.AliasBudget{})
	content, err := guarded.ReadFile(file)
	return err == nil && kustomization.Unmarshal(content) == nil
}

// refsOf lists what may lie outside a kustomization's folder, and its generators' files, which have any name.
func refsOf(k types.Kustomization) []string {
	k.FixKustomization()
	refs := slices.Concat(k.Resources, k.Components, k.Generators, k.Transformers, k.Validators)
	var generators []types.GeneratorArgs
	for _, generator := range k.ConfigMapGenerator {
		generators = append(generators, generator.GeneratorArgs)
	}
	for _, generator := range k.SecretGenerator {
		generators = append(generators, generator.GeneratorArgs)
	}
	for _, generator := range generators {
		refs = append(refs, generator.EnvSources...)
		for _, file := range generator.FileSources {
			refs = append(refs, file[strings.Index(file, "=")+1:])
		}
	}
	return refs
}
