// Package source turns an address into bytes that have passed their pin.
package source

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/staged-installer/installer/internal/config"
)

// ErrUnavailable marks a failure that a retry may cure. Every other error of this package is bad input.
var ErrUnavailable = errors.New("source unavailable")

// JoinErrors reports bad input if there is any, since a retry then fails whatever else was unavailable.
func JoinErrors(errs []error) error {
	err := errors.Join(errs...)
	for _, one := range errs {
		if one != nil && !errors.Is(one, ErrUnavailable) {
			return errors.New(err.Error())
		}
	}
	return err
}

// Loader reads sources.
type Loader struct {
	Stdin io.Reader
	// Mirror is a folder or URL that stands in for all remote sources, or "".
	Mirror string
	// CacheDir keeps pinned downloads, or is "".
	CacheDir string
	// Secrets is nil in a command that uses no cluster.
	Secrets SecretReader

	// standIn takes the place of the network in tests.
	standIn *http.Transport
}

// Digest is the checksum that pins a source.
type Digest struct {
	Source string `json:"source"`
	SHA256 string `json:"sha256"`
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
	} else if hasBadPort(host) {
		rest = rest[strings.LastIndex(rest, "@")+1:]
	}
	rest, _, _ = strings.Cut(rest, "?")
	return scheme + "://" + rest
}

func hasBadPort(host string) bool {
	_, port, hasPort := strings.Cut(host[strings.LastIndex(host, "]")+1:], ":")
	return hasPort && strings.Trim(port, "0123456789") != ""
}

// Where names a source in an error: by its line in the config, if it has one.
func Where(source config.Source) string { return cmp.Or(source.Place.String(), Name(source.Ref)) }

// whereKey is Where for an error about one key, which an earlier file may have set.
func whereKey(source config.Source, key string) string {
	return cmp.Or(source.PlaceOf(key).String(), Name(source.Ref))
}
