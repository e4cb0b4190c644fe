// Package source fetches a release's files, decodes them into objects, and applies the config's overrides.
package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
)

const (
	maxBytes     = 256 << 20
	maxDocuments = 50_000
)

// ErrUnavailable marks a failure that a retry may cure. Every other error of this package is bad input.
var ErrUnavailable = errors.New("source unavailable")

// Loader reads sources.
type Loader struct {
	Stdin io.Reader
	// Mirror is a folder or URL that stands in for all remote sources, or "".
	Mirror string
	// CacheDir keeps pinned downloads, or is "".
	CacheDir string
}

// Loaded is a release's final content.
type Loaded struct {
	Decoded
	Checks []object.Check
	// LeastKubernetes is the oldest cluster version that the catalogue allows, or "".
	LeastKubernetes string
	Digests         []Digest
}

// Digest is the checksum that pins a source.
type Digest struct {
	Source string `json:"source"`
	SHA256 string `json:"sha256"`
}

// Load reads a release's sources and applies its overrides. Its namespace must be set.
func (l *Loader) Load(ctx context.Context, release config.Release) (Loaded, error) {
	var all Loaded
	var errs []error
	for _, source := range release.Sources {
		errs = append(errs, l.loadOne(ctx, source, release, &all))
	}
	var conflicts []error
	if all.Documents, conflicts = object.Distinct(all.Documents); len(all.Documents) > maxDocuments {
		errs = append(errs, tooManyObjects("the release"))
	}
	if err := joinByKind(append(errs, object.JoinErrors(conflicts))); err != nil {
		return Loaded{}, err
	}
	return all, all.customise(release)
}

// joinByKind lets bad input decide: a retry cannot succeed, whatever else was unavailable.
func joinByKind(errs []error) error {
	err := errors.Join(errs...)
	for _, one := range errs {
		if one != nil && !errors.Is(one, ErrUnavailable) {
			return errors.New(err.Error())
		}
	}
	return err
}

func (l *Loader) loadOne(ctx context.Context, source config.Source, release config.Release, into *Loaded) error {
	fetched, err := l.fetch(ctx, source)
	if err != nil {
		return err
	}
	var all Decoded
	errs := make([]error, len(fetched.files))
	for i, f := range fetched.files {
		var decoded Decoded
		decoded, errs[i] = decodeFile(f)
		if fetched.entry != nil {
			moveToStage(decoded.Documents, fetched.entry.Files[i].Stage)
		}
		all.add(decoded)
	}
	if err := object.JoinErrors(errs); err != nil {
		return err
	}
	if len(all.Documents) == 0 {
		return fmt.Errorf("%s: holds no objects; check the path, or the command that produced it", Name(source.Ref))
	}
	into.add(all)
	into.Digests = append(into.Digests, Digest{Source: Name(source.Ref), SHA256: fetched.digest})
	if fetched.entry != nil {
		fetched.entry.addTo(into, all.Documents, release.DisableWebhooks)
	}
	return nil
}

// decodeFile decodes a manifest or an archive of manifests; either may be gzipped.
func decodeFile(f file) (Decoded, error) {
	f, err := gunzip(f)
	if err != nil {
		return Decoded{}, err
	}
	if !isTar(f.content) {
		return Decode(f.name, f.content)
	}
	files, err := manifestsInArchive(f)
	var all Decoded
	errs := []error{err}
	for _, entry := range files {
		decoded, err := Decode(entry.name, entry.content)
		all.add(decoded)
		errs = append(errs, err)
	}
	return all, object.JoinErrors(errs)
}

// ReadConfig reads installer.yaml, and resolves its paths against the file's folder.
func ReadConfig(path string, stdin io.Reader) (*config.Installation, error) {
	var content []byte
	var err error
	if path == "-" {
		content, err = readLimited(Name(path), stdin)
	} else {
		content, err = readFile(path)
	}
	if err != nil {
		return nil, err
	}
	if content, err = PlainText(Name(path), content); err != nil {
		return nil, err
	}
	installation, err := config.Parse(Name(path), content)
	if err != nil {
		return nil, err
	}
	beside := func(ref string) string {
		if ref == "" || ref == "-" || isURL(ref) || filepath.IsAbs(ref) || isCatalogued(ref) {
			return ref
		}
		return filepath.Join(filepath.Dir(path), ref)
	}
	installation.Mirror = beside(installation.Mirror)
	for _, release := range installation.Releases {
		for i, source := range release.Sources {
			release.Sources[i].Ref, release.Sources[i].CAFile = beside(source.Ref), beside(source.CAFile)
		}
	}
	return installation, nil
}

func isURL(ref string) bool { return strings.Contains(ref, "://") }

// IsLocal reports whether a source is a path on this machine.
func IsLocal(ref string) bool { return ref != "-" && !isURL(ref) && !isCatalogued(ref) }

// Name returns a source as it may be shown: without a URL's credentials or query, which may hold a token.
func Name(ref string) string {
	if ref == "-" {
		return "stdin"
	}
	scheme, rest, found := strings.Cut(ref, "://")
	if !found {
		return ref
	}
	// Cut as text: a password with a slash in it does not parse, and must still stay hidden.
	host, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndex(host, "@"); at >= 0 {
		rest = rest[at+1:]
	} else if _, port, hasPort := strings.Cut(host[strings.LastIndex(host, "]")+1:], ":"); hasPort && strings.Trim(port, "0123456789") != "" {
		rest = rest[strings.LastIndex(rest, "@")+1:]
	}
	rest, _, _ = strings.Cut(rest, "?")
	return scheme + "://" + rest
}

func tooManyObjects(name string) error {
	return fmt.Errorf("%s: more than %d objects; split it into several releases", name, maxDocuments)
}

// where names a source in an error: by its line in the config, if it has one.
func where(source config.Source) string { return cmp.Or(source.Place, Name(source.Ref)) }
