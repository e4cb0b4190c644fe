package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"

	"github.com/staged-installer/installer/internal/config"
)

// ChartAddress returns the one address by which the cache and a mirror know a source that has a repo or a version.
// Any other source has its ref.
func ChartAddress(source config.Source) string {
	version := source.Version
	if !isExact(version) && version != "" {
		version = "range-" + checksum([]byte(version))[:12] // A range has characters that no path may have.
	}
	switch reference := ociReference(source); {
	case reference != "" && version != "" && !hasTag(reference):
		return reference + ":" + tagOf(version)
	case reference != "":
		return reference
	case source.Repo != "":
		return fmt.Sprintf("%s/%s-%s.tgz", strings.TrimSuffix(Name(source.Repo), "/"), source.Ref, cmp.Or(version, "latest"))
	}
	return source.Ref
}

func isExact(text string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(text, "v"))
	return err == nil
}

// IsRange reports whether a source leaves the chart's version to the repository.
func IsRange(source config.Source) bool {
	reference := ociReference(source)
	return !isExact(source.Version) && (source.Repo != "" || reference != "") && !hasTag(reference)
}

// newest returns the highest of the versions that is in a range, or "". Without a range that is the latest stable one.
func newest(versions []string, wanted string) (best string, err error) {
	constraint, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	if err != nil {
		return "", fmt.Errorf("the chart version %q is neither a version nor a range such as ^1.2", wanted)
	}
	if slices.Contains(versions, wanted) {
		return wanted, nil
	}
	var highest *semver.Version
	for _, text := range versions {
		version, err := semver.NewVersion(text)
		if err == nil && constraint.Check(version) && (highest == nil || version.GreaterThan(highest)) {
			best, highest = text, version
		}
	}
	return best, nil
}

// pickVersion is newest with an error that says what there is.
func pickVersion(chart string, versions []string, wanted string) (string, error) {
	best, err := newest(versions, wanted)
	if best != "" || err != nil {
		return best, err
	}
	if latest, _ := newest(versions, ">=0.0.0-0"); latest != "" {
		return "", fmt.Errorf("%s has no version that matches %s; its newest is %s", chart, cmp.Or(wanted, "a stable release"), latest)
	}
	return "", fmt.Errorf("%s has no versions; check the address", chart)
}

// HasVersion reports whether a chart's version is in a range, which may be "".
func HasVersion(version, wanted string) bool {
	best, _ := newest([]string{version}, wanted)
	return wanted == "" || best != ""
}

// indexEntry is one version of a chart in a repository's index.yaml.
type indexEntry struct {
	Version, Digest string
	URLs            []string
}

func (l *Loader) downloadChart(ctx context.Context, source config.Source) ([]byte, error) {
	base, err := url.Parse(strings.TrimSuffix(source.Repo, "/"))
	if err != nil {
		return nil, fmt.Errorf("%s: not a valid https:// or oci:// address", Name(source.Repo))
	}
	entry, err := l.findChart(ctx, source, base.JoinPath("index.yaml").String())
	if err != nil {
		return nil, err
	}
	archive, err := base.JoinPath("/").Parse(entry.URLs[0])
	if err != nil {
		return nil, fmt.Errorf("%s: its index has no valid address for %s %s", Name(source.Repo), source.Ref, entry.Version)
	}
	if archive.Host == base.Host && archive.Scheme == base.Scheme {
		archive.User, archive.RawQuery = cmp.Or(archive.User, base.User), cmp.Or(archive.RawQuery, base.RawQuery)
	} else {
		source.TokenEnv = "" // The token is the repository's.
	}
	fetch := l.downloadAsStored
	if archive.Scheme+"://" == ociScheme {
		fetch, source.Version = l.pull, entry.Version
	}
	content, err := fetch(ctx, source, archive.String())
	// A pin is the user's own word, and overrules the index.
	if listed := strings.TrimPrefix(entry.Digest, "sha256:"); err == nil && source.SHA256 == "" && archive.Scheme != "oci" &&
		len(listed) == len(checksum(nil)) && !strings.EqualFold(listed, checksum(content)) {
		return nil, fmt.Errorf("%s: the content has sha256 %s, and the repository's index says %s; if you trust it, pin it",
			Name(archive.String()), checksum(content), listed)
	}
	return content, err
}

func (l *Loader) findChart(ctx context.Context, source config.Source, indexAddress string) (indexEntry, error) {
	content, err := l.download(ctx, source, indexAddress)
	if err != nil {
		return indexEntry{}, err
	}
	charts, err := decodeIndex(content)
	if err != nil {
		return indexEntry{}, fmt.Errorf("%s: %w", Name(indexAddress), err)
	}
	entries, listed := charts[source.Ref]
	if !listed {
		return indexEntry{}, fmt.Errorf("%s has no chart %s; the nearest name is %q",
			Name(source.Repo), source.Ref, config.Nearest(source.Ref, slices.Sorted(maps.Keys(charts))))
	}
	entries = slices.DeleteFunc(entries, func(entry indexEntry) bool { return len(entry.URLs) == 0 })
	versions := make([]string, len(entries))
	for i, entry := range entries {
		versions[i] = entry.Version
	}
	version, err := pickVersion("chart "+source.Ref+" in "+Name(source.Repo), versions, source.Version)
	if err != nil {
		return indexEntry{}, err
	}
	return entries[slices.Index(versions, version)], nil
}

// decodeIndex takes JSON too, which helm repo index can write, and of which YAML lacks some escapes.
func decodeIndex(content []byte) (map[string][]indexEntry, error) {
	var index struct{ Entries map[string][]indexEntry }
	var root yaml.Node
	err := json.Unmarshal(content, &index)
	if err != nil && yaml.Unmarshal(content, &root) == nil {
		var aliases config.AliasBudget
		aliases.Earn(content)
		if _, err := aliases.Spend(&root); err != nil {
			return nil, err
		}
		err = root.Decode(&index)
	}
	if err != nil || len(index.Entries) == 0 {
		return nil, errors.New("this is not the index of a chart repository; check the address")
	}
	return index.Entries, nil
}

// Versions returns those of each chart in a repository.
func (l *Loader) Versions(ctx context.Context, repository string) (map[string][]string, error) {
	address, err := url.JoinPath(repository, "index.yaml")
	if err != nil {
		return nil, fmt.Errorf("%s: not a valid address", Name(repository))
	}
	content, err := l.download(ctx, config.Source{Repo: repository}, address)
	if err != nil {
		return nil, err
	}
	charts, err := decodeIndex(content)
	versions := map[string][]string{}
	for name, entries := range charts {
		for _, entry := range entries {
			versions[name] = append(versions[name], entry.Version)
		}
	}
	return versions, err
}
