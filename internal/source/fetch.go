package source

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/staged-installer/installer/internal/config"
)

// file is one named piece of a source.
type file struct {
	name    string
	content []byte
}

// fetched is a source's raw content, which has passed its pin.
type fetched struct {
	files  []file
	digest string
	// entry is set for a source from the catalogue.
	entry *entry
	// addresses holds, for a remote source, where each file is from.
	addresses []string
}

func (l *Loader) fetch(ctx context.Context, source config.Source) (f fetched, err error) {
	pin := strings.ToLower(strings.TrimPrefix(source.SHA256, "sha256:"))
	if f.entry, err = lookUp(source.Ref); err != nil {
		return f, err
	}
	switch {
	case f.entry != nil:
		f.addresses = f.entry.addresses()
	case isURL(source.Ref):
		f.addresses = []string{source.Ref}
	case source.Ref == "-":
		f.files = []file{{name: Name(source.Ref)}}
		f.files[0].content, err = readLimited(Name(source.Ref), l.Stdin)
	default:
		if f.files, err = readPath(source.Ref); errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%w; check the path%s", err, catalogueHint(source.Ref))
		}
	}
	cached := false
	if len(f.addresses) > 0 {
		if f.files, cached = l.readCache(pin, f.addresses); !cached {
			f.files, err = l.fetchRemote(ctx, source, f.addresses)
		}
	}
	if err != nil {
		return f, err
	}
	if f.digest = digestOf(f.files); pin != "" && f.digest != pin {
		return f, fmt.Errorf("%s: the content has sha256 %s, but is pinned to %s; "+
			"update the pin if you changed the address, and else find out why the content changed", where(source), f.digest, pin)
	}
	if len(f.addresses) > 0 && !cached {
		l.writeCache(pin, f.addresses, f.files)
	}
	return f, nil
}

func (l *Loader) fetchRemote(ctx context.Context, source config.Source, addresses []string) ([]file, error) {
	files := make([]file, len(addresses))
	group, ctx := errgroup.WithContext(ctx)
	for i, address := range addresses {
		files[i].name = Name(address)
		group.Go(func() (err error) {
			switch {
			case l.Mirror != "":
				files[i].content, err = l.readMirror(ctx, source, address)
			case strings.HasPrefix(address, ociScheme):
				files[i].content, err = pull(ctx, source, address)
			default:
				files[i].content, err = download(ctx, source, address)
			}
			return err
		})
	}
	return files, group.Wait()
}

// digestOf returns one file's own sum. For several it is the sum of their sums, one to a line.
func digestOf(files []file) string {
	var sums []byte
	for _, f := range files {
		sum := sha256.Sum256(f.content)
		if len(files) == 1 {
			return hex.EncodeToString(sum[:])
		}
		sums = fmt.Appendf(sums, "%x\n", sum)
	}
	return digestOf([]file{{content: sums}})
}
