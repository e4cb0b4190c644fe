package source

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/staged-installer/installer/internal/config"
)

// File is one named piece of a source.
type File struct {
	Name    string
	Content []byte
}

// Fetched is a source's content, which has passed its pin.
type Fetched struct {
	Files  []File
	Digest Digest
	// Entry is set for a source from the catalogue. Its files are in the order of Files.
	Entry *Entry
	// addresses holds, for a remote source, where each file is from.
	addresses []string
}

// Fetch reads a source and checks it against its pin.
func (l *Loader) Fetch(ctx context.Context, source config.Source) (Fetched, error) {
	if IsRemote(source) {
		return l.fetchRemote(ctx, source)
	}
	files, err := l.readLocal(source.Ref)
	if err != nil {
		return Fetched{}, err
	}
	return Verify(source, files)
}

// ReadFile reads one file, such as a chart's values, from a path, a URL or stdin.
func (l *Loader) ReadFile(ctx context.Context, ref string) (file File, err error) {
	switch file.Name = Name(ref); {
	case ref == "-":
		file.Content, err = ReadLimited(file.Name, l.Stdin)
	case isURL(ref) && l.Mirror != "":
		file.Content, err = l.readMirror(ctx, config.Source{Ref: ref}, ref)
	case isURL(ref):
		file.Content, err = l.download(ctx, config.Source{Ref: ref}, ref)
	default:
		file.Content, err = readFile(ref)
	}
	return file, err
}

// Verify checks files against the pin of their source, if it has one.
func Verify(source config.Source, files []File) (Fetched, error) {
	digest := digestOf(files)
	if pin := source.Pin(); pin != "" && digest != pin {
		return Fetched{}, fmt.Errorf("%s: the content has sha256 %s, but is pinned to %s; "+
			"update the pin with installer pin if you changed the address, and else find out why the content changed",
			whereKey(source, "sha256"), digest, pin)
	}
	return Fetched{Files: files, Digest: Digest{Source: Name(ChartAddress(source)), SHA256: digest}}, nil
}

func (l *Loader) readLocal(ref string) ([]File, error) {
	if ref == "-" {
		content, err := ReadLimited(Name(ref), l.Stdin)
		return []File{{Name(ref), content}}, err
	}
	files, err := readPath(ref)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; check the path%s", err, catalogueHint(ref))
	}
	return files, err
}

// addressesOf returns where a remote source's files are, and its catalogue entry if it has one.
func addressesOf(source config.Source) ([]string, *Entry, error) {
	if source.Repo != "" && (!isURL(source.Repo) || isURL(source.Ref)) {
		return nil, nil, errors.New("a chart from a repository needs the repository's https:// or oci:// address, and the chart's name")
	}
	if source.Repo != "" || isURL(source.Ref) {
		return []string{ChartAddress(source)}, nil, nil
	}
	entry, err := lookUp(source.Ref)
	if err != nil {
		return nil, nil, err
	}
	return entry.addresses(), entry, nil
}

func (l *Loader) fetchRemote(ctx context.Context, source config.Source) (Fetched, error) {
	if source.PinIsInherited() {
		return Fetched{}, fmt.Errorf("%s: this changes the version or repo of %s, which is pinned in %s, and gives no sha256 of its own; "+
			"run installer pin with the same -c files", source.PinSlot.Place, Name(source.Ref), source.PlaceOf("sha256"))
	}
	addresses, entry, err := addressesOf(source)
	if err != nil {
		return Fetched{}, err
	}
	files, cached := l.readCache(source.Pin(), addresses)
	if !cached {
		if files, err = l.downloadAll(ctx, source, addresses); err != nil {
			return Fetched{}, err
		}
	}
	fetched, err := Verify(source, files)
	if err != nil {
		return Fetched{}, err
	}
	if !cached {
		l.writeCache(source.Pin(), addresses, files)
	}
	fetched.addresses, fetched.Entry = addresses, entry
	return fetched, nil
}

// FetchDependency downloads a subchart. Its SHA256 is the pin of the whole chart, which the caller checks.
func (l *Loader) FetchDependency(ctx context.Context, source config.Source) (File, error) {
	addresses, _, err := addressesOf(source)
	if err != nil {
		return File{}, err
	}
	files, err := l.downloadAll(ctx, source, addresses)
	return files[0], err
}

func (l *Loader) downloadAll(ctx context.Context, source config.Source, addresses []string) ([]File, error) {
	files := make([]File, len(addresses))
	group, ctx := errgroup.WithContext(ctx)
	for i, address := range addresses {
		files[i].Name = Name(address)
		group.Go(func() (err error) {
			switch {
			case l.Mirror != "":
				files[i].Content, err = l.readMirror(ctx, source, address)
			case strings.HasPrefix(address, ociScheme):
				files[i].Content, err = l.pull(ctx, source, ociReference(source))
			case source.Repo != "":
				files[i].Content, err = l.downloadChart(ctx, source)
			default:
				files[i].Content, err = l.download(ctx, source, address)
			}
			return err
		})
	}
	return files, group.Wait()
}

// digestOf returns one file's own sum. For several it is the sum of their sums, one to a line.
func digestOf(files []File) string {
	if len(files) == 1 {
		return checksum(files[0].Content)
	}
	var sums []byte
	for _, f := range files {
		sums = fmt.Appendln(sums, checksum(f.Content))
	}
	return checksum(sums)
}

func checksum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }
