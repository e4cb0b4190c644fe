// Package render turns the bytes of a release's sources into objects, and applies the config's overrides.
package render

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/chart/generated"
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
	// Stepwise has the version of each project that is upgraded one minor version at a time.
	Stepwise map[string]*version.Version
	Digests  []source.Digest
	// Chart is nil unless a source is one. TakeOver is nil unless Helm has a release of it.
	Chart    *object.Chart
	TakeOver *chart.TakeOver
	// Unclear are the generated values for whose sake the objects must not be written.
	Unclear []generated.Unclear
	// InUse is as in chart.Rendered.
	InUse []generated.InUse
	// Secrets are the texts that were encrypted in the manifests.
	Secrets object.Secrets

	aliases *config.AliasBudget
	entries []*source.Entry
}

// Render returns the release's objects. Only a chart depends on the cluster. Every error but a lookup's is bad input.
func (s *Sources) Render(ctx context.Context, cluster chart.Cluster) (Loaded, error) {
	all := s.manifests
	if all.Notices = nil; s.chart != nil {
		// Overrides change objects in place, and a chart is rendered many times.
		all.Decoded, all.Checks, all.aliases = all.copy(), slices.Clone(all.Checks), &config.AliasBudget{}
		rendered, err := s.chart.Render(ctx, cluster)
		if err != nil {
			return Loaded{}, err
		}
		if len(rendered.Documents) == 0 && cluster.Lookup == nil {
			rendered.Notices = append(rendered.Notices, "chart "+s.chart.Metadata.Name+" renders no objects; if it should, check its values")
		}
		all.add(Decoded{Documents: rendered.Documents, Notices: rendered.Notices})
		all.Chart, all.TakeOver, all.Unclear, all.InUse = rendered.State, rendered.TakeOver, rendered.Unclear, rendered.InUse
	}
	var conflicts []error
	if all.Documents, conflicts = object.Distinct(all.Documents); len(all.Documents) > maxDocuments {
		conflicts = append(conflicts, tooManyObjects("the release"))
	}
	if err := object.JoinErrors(conflicts); err != nil {
		return Loaded{}, err
	}
	all.Stepwise = source.StepwiseProjects(all.entries, all.Documents)
	all.keepPlain(s.release)
	if err := all.customise(s.release); err != nil {
		return Loaded{}, err
	}
	if err := checkResolved(all.Documents); err != nil {
		return Loaded{}, err
	}
	all.dropRepeats(s.release.Namespace)
	if high := s.release.HighAvailability; high != nil {
		all.Documents = WithAvailability(all.Documents, s.release.Namespace, *high)
	}
	return all, nil
}

// checkResolved finds a value of a Secret that only stands for one.
func checkResolved(documents []object.Document) error {
	for _, document := range documents {
		if object.KindOf(document.Object) != object.Secret {
			continue
		}
		for _, leaf := range object.Leaves(document.Object) {
			if key, isValue := strings.CutPrefix(leaf.Path, ".data."); isValue && object.Unresolved(leaf.Text) != "" {
				return fmt.Errorf("%s: the key %s %s", document.Origin, key, object.Unresolved(leaf.Text))
			}
		}
	}
	return nil
}

// Validate returns the error that loading a file would give, once it is pinned or in a mirror.
func Validate(ctx context.Context, file source.File) error {
	files, err := filesInChartArchive(file)
	if files != nil {
		_, err = newChart(files, config.Source{})
	} else if err == nil && encryptedText(file) == nil {
		_, err = decodeFile(ctx, file, &config.AliasBudget{}, "neither a pin nor a mirror covers that")
	}
	return err
}

// decodeFile decodes a manifest or an archive of manifests; either may be gzipped. Sealed is as for a build.
func decodeFile(ctx context.Context, file source.File, aliases *config.AliasBudget, sealed string) (Decoded, error) {
	file, err := gunzip(file)
	if err != nil {
		return Decoded{}, err
	}
	if !isTar(file.Content) {
		return decode(file.Name, file.Content, aliases)
	}
	files, built, err := manifestsInArchive(ctx, file, sealed)
	all := Decoded{Volatile: built}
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

var errTooManyObjects = fmt.Errorf("more than %d objects; split it into several releases", maxDocuments)

func tooManyObjects(name string) error { return fmt.Errorf("%s: %w", name, errTooManyObjects) }
