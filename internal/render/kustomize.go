package render

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/sandbox"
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

// build is a kustomization to build as kubectl kustomize does: with no plugins, and no file from outside its root.
type build struct {
	Name, Dir string
	// Archive holds the files by their paths. Without one, they are on disk.
	Archive map[string][]byte
	// Sealed says why nothing may be fetched, or is "".
	Sealed string
}

type built struct {
	Content []byte
	Failure string
}

var kustomizing = sandbox.Work[build, built, struct{}, struct{}]{Name: "kustomize", MaxTime: 5 * time.Minute}

func init() {
	kustomizing.Serve(func(b build, _ func(struct{}) struct{}) built {
		content, err := b.run()
		if err != nil {
			return built{Failure: err.Error()}
		}
		return built{Content: content}
	})
}

// files builds in a sandbox.
func (b build) files(ctx context.Context) ([]source.File, error) {
	result, err := kustomizing.Do(ctx, b, nil)
	switch {
	case errors.Is(err, sandbox.ErrLimit), errors.Is(err, sandbox.ErrBusy):
		return nil, fmt.Errorf("%s: kustomize: %w; look for a base that is included again and again, or split the kustomization", b.Name, err)
	case err != nil:
		return nil, fmt.Errorf("%w: %s: kustomize: %w", source.ErrUnavailable, b.Name, err)
	case result.Failure != "":
		return nil, errors.New(result.Failure)
	}
	return []source.File{{Name: b.Name + " (as built)", Content: result.Content}}, nil
}

// run has its process to itself, and changes that so that it sees all that kustomize fetches.
func (b build) run() (content []byte, err error) {
	files, err := b.fileSystem()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.Name, err)
	}
	guarded := newGuardedFiles(files, &config.AliasBudget{})
	guarded.allow = sandbox.Allow
	http.DefaultTransport = guardedTransport{next: http.DefaultTransport, files: guarded, build: b}
	if b.Sealed != "" {
		_ = os.Unsetenv("PATH") // Kustomize then finds no git.
	}
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(guarded, b.Dir)
	// For a component, the library keeps the cause only as text.
	lacksGit := err != nil && strings.Contains(err.Error(), "no 'git' program")
	switch {
	case guarded.refusal != nil:
		return nil, guarded.refusal
	case lacksGit && b.Sealed != "":
		return nil, b.refuseRemote("a remote base")
	case lacksGit:
		return nil, fmt.Errorf("%s: the kustomization has a remote base, which needs git, and there is none here, as in the installer's image; %s",
			b.Name, cureOfRemote)
	case err == nil:
		content, err = printResources(resources)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: kustomize: %w", b.Name, withoutValues(err, guarded.secrets))
	}
	return content, nil
}

const cureOfRemote = "copy the base in with kustomize localize, or publish the output of installer render"

func (b build) refuseRemote(what string) error {
	return fmt.Errorf("%s: the kustomization fetches %s, and %s; %s", b.Name, what, b.Sealed, cureOfRemote)
}

func (b build) fileSystem() (_ filesys.FileSystem, err error) {
	if b.Archive == nil {
		return filesys.MakeFsOnDisk(), nil
	}
	memory := filesys.MakeFsInMemory()
	for name, content := range b.Archive {
		sandbox.Allow(3 * len(content))
		err = errors.Join(err, memory.WriteFile("/"+name, content))
	}
	return memory, err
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
