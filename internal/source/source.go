// Package source fetches a release's files and decodes them into objects.
package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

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
}

// file is one named piece of a source.
type file struct {
	name    string
	content []byte
}

// Load reads all sources of one release.
func (l *Loader) Load(ctx context.Context, refs []string) (Decoded, error) {
	var all Decoded
	var errs []error
	for _, ref := range refs {
		decoded, err := l.loadOne(ctx, ref)
		all.add(decoded)
		errs = append(errs, err)
	}
	var conflicts []error
	all.Documents, conflicts = object.Distinct(all.Documents)
	if len(all.Documents) > maxDocuments {
		errs = append(errs, tooManyObjects("the release"))
	}
	return all, errors.Join(append(errs, joinSome(conflicts))...)
}

func (l *Loader) loadOne(ctx context.Context, ref string) (Decoded, error) {
	files, err := l.fetch(ctx, ref)
	if err != nil {
		return Decoded{}, err
	}
	var all Decoded
	errs := make([]error, len(files))
	for i, f := range files {
		var decoded Decoded
		if f, errs[i] = gunzip(f); errs[i] == nil {
			decoded, errs[i] = Decode(f.name, f.content)
		}
		all.add(decoded)
	}
	if err := joinSome(errs); err != nil {
		return Decoded{}, err
	}
	if len(all.Documents) == 0 {
		return Decoded{}, fmt.Errorf("%s: holds no objects; check the path, or the command that produced it", Name(ref))
	}
	return all, nil
}

func (l *Loader) fetch(ctx context.Context, ref string) ([]file, error) {
	switch {
	case ref == "-":
		content, err := readLimited(Name(ref), l.Stdin)
		return []file{{Name(ref), content}}, err
	case isURL(ref):
		content, err := download(ctx, ref)
		return []file{{Name(ref), content}}, err
	}
	return readPath(ref)
}

func isURL(ref string) bool { return strings.Contains(ref, "://") }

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
	rest, _, _ = strings.Cut(rest, "?")
	host, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndex(host, "@"); at >= 0 {
		rest = rest[at+1:]
	} else if _, port, hasPort := strings.Cut(host[strings.LastIndex(host, "]")+1:], ":"); hasPort && strings.Trim(port, "0123456789") != "" {
		rest = rest[strings.LastIndex(rest, "@")+1:]
	}
	return scheme + "://" + rest
}

func tooManyObjects(name string) error {
	return fmt.Errorf("%s: more than %d objects; split it into several releases", name, maxDocuments)
}
