package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/staged-installer/installer/internal/config"
)

// mirrorPath returns where a mirror keeps an address. Each character that a file system may refuse becomes _.
func mirrorPath(address string) string {
	scheme, rest, _ := strings.Cut(Name(address), "://")
	if scheme == "oci" {
		rest = "oci/" + rest + ".tar.gz"
	} else if strings.HasSuffix(rest, "/") || !strings.Contains(rest, "/") {
		rest += "/index"
	}
	// The query may name the version, and may hold a token.
	if _, query, found := strings.Cut(address, "?"); found {
		rest += "_" + checksum([]byte(query))[:12]
	}
	safe := strings.Map(func(r rune) rune {
		if strings.ContainsRune(`:@%#\*"<>|`, r) {
			return '_'
		}
		return r
	}, rest)
	return path.Clean("/" + safe)[1:]
}

func (l *Loader) readMirror(ctx context.Context, source config.Source, address string) ([]byte, error) {
	if !isURL(l.Mirror) {
		content, err := readFile(filepath.Join(l.Mirror, mirrorPath(address)))
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("the mirror lacks %s: %w; run installer mirror again", Name(address), err)
		}
		return content, err
	}
	mirrored, err := url.JoinPath(l.Mirror, mirrorPath(address))
	if err != nil {
		return nil, fmt.Errorf("%s: not a valid address for a mirror", Name(l.Mirror))
	}
	source.TokenEnv, source.PullSecret, source.Repo = "", "", "" // The logins are the origin's.
	return l.download(ctx, source, mirrored)
}

// Copy stores every remote source in a folder that Mirror can name, and returns their digests.
// It stores no file that check refuses.
func (l *Loader) Copy(
	ctx context.Context, sources []config.Source, dir string, check func(context.Context, File) error,
) ([]Digest, error) {
	var digests []Digest
	for _, source := range sources {
		if err := l.copyValues(ctx, source.ValuesFiles, dir); err != nil {
			return nil, err
		}
		if !IsRemote(source) {
			continue
		}
		fetched, err := l.Fetch(ctx, source)
		if err != nil {
			return nil, err
		}
		for i, f := range fetched.Files {
			// A login page is better found now than behind the air gap.
			if err := check(ctx, f); err != nil {
				return nil, err
			}
			if err := writeWhole(filepath.Join(dir, mirrorPath(fetched.addresses[i])), f.Content); err != nil {
				return nil, err
			}
		}
		digests = append(digests, fetched.Digest)
	}
	return digests, nil
}

func (l *Loader) copyValues(ctx context.Context, refs []string, dir string) error {
	for _, ref := range refs {
		if !isURL(ref) {
			continue
		}
		file, err := l.ReadFile(ctx, ref)
		if err == nil {
			err = writeWhole(filepath.Join(dir, mirrorPath(ref)), file.Content)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writeWhole never leaves a part of a file, which would read as a smaller release.
func writeWhole(target string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(target+".partial", content, 0o644); err != nil {
		return err
	}
	return os.Rename(target+".partial", target)
}
