// Package render turns the bytes of a release's sources into objects, and applies the config's overrides.
package render

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/source"
)

const maxDocuments = 50_000

// Loaded is a release's final content.
type Loaded struct {
	Decoded
	Checks  []object.Check
	Repeats []Repeat
	// LeastKubernetes is the oldest cluster version that the catalogue allows, or "".
	LeastKubernetes string
	Digests         []source.Digest

	aliases *config.AliasBudget
}

// Load reads a release's sources and applies its overrides. The release's namespace must be set.
// Every error but source.ErrUnavailable is bad input.
func Load(ctx context.Context, loader *source.Loader, release config.Release) (Loaded, error) {
	all := Loaded{aliases: &config.AliasBudget{}}
	var errs []error
	for _, from := range release.Sources {
		fetched, err := all.fetch(ctx, loader, from)
		if err == nil {
			err = all.addSource(fetched, release)
		}
		errs = append(errs, err)
	}
	var conflicts []error
	if all.Documents, conflicts = object.Distinct(all.Documents); len(all.Documents) > maxDocuments {
		errs = append(errs, tooManyObjects("the release"))
	}
	if err := joinByKind(append(errs, object.JoinErrors(conflicts))); err != nil {
		return Loaded{}, err
	}
	if err := all.customise(release); err != nil {
		return Loaded{}, err
	}
	all.dropRepeats(release.Namespace)
	return all, nil
}

// fetch builds a kustomization before it checks the pin, which is the sum of what was built.
func (l *Loaded) fetch(ctx context.Context, loader *source.Loader, from config.Source) (source.Fetched, error) {
	dir, found := kustomizationAt(from.Ref)
	if !found {
		return loader.Fetch(ctx, from)
	}
	files, err := kustomize(filesys.MakeFsOnDisk(), dir, dir, l.aliases)
	if err != nil {
		return source.Fetched{}, err
	}
	return source.Verify(from, files)
}

// joinByKind reports bad input if there is any, since a retry then fails whatever else was unavailable.
func joinByKind(errs []error) error {
	err := errors.Join(errs...)
	for _, one := range errs {
		if one != nil && !errors.Is(one, source.ErrUnavailable) {
			return errors.New(err.Error())
		}
	}
	return err
}

func (l *Loaded) addSource(fetched source.Fetched, release config.Release) error {
	var all Decoded
	errs := make([]error, len(fetched.Files))
	for i, file := range fetched.Files {
		var decoded Decoded
		if decoded, errs[i] = decodeFile(file, l.aliases); errors.Is(errs[i], config.ErrAliases) {
			return errs[i]
		}
		if fetched.Entry != nil {
			moveToStage(decoded.Documents, fetched.Entry.Files[i].Stage)
		}
		all.add(decoded)
	}
	if err := object.JoinErrors(errs); err != nil {
		return err
	}
	if len(all.Documents) == 0 {
		return fmt.Errorf("%s: holds no objects; check the path, or the command that produced it", fetched.Digest.Source)
	}
	first := len(l.Documents)
	l.add(all)
	l.Digests = append(l.Digests, fetched.Digest)
	if fetched.Entry != nil {
		l.addEntry(fetched, l.Documents[first:], release.DisableWebhooks)
	}
	return nil
}

// Validate returns the error that loading a file would give.
func Validate(file source.File) error {
	_, err := decodeFile(file, &config.AliasBudget{})
	return err
}

// decodeFile decodes a manifest or an archive of manifests; either may be gzipped.
func decodeFile(file source.File, aliases *config.AliasBudget) (Decoded, error) {
	file, err := gunzip(file)
	if err != nil {
		return Decoded{}, err
	}
	if !isTar(file.Content) {
		return decode(file.Name, file.Content, aliases)
	}
	files, err := manifestsInArchive(file, aliases)
	var all Decoded
	errs := []error{err}
	for _, entry := range files {
		decoded, err := decode(entry.Name, entry.Content, aliases)
		if errors.Is(err, config.ErrAliases) {
			return Decoded{}, err
		}
		all.add(decoded)
		errs = append(errs, err)
	}
	return all, object.JoinErrors(errs)
}

func tooManyObjects(name string) error {
	return fmt.Errorf("%s: more than %d objects; split it into several releases", name, maxDocuments)
}
