package render

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/source"
)

func gunzip(f source.File) (source.File, error) {
	if !bytes.HasPrefix(f.Content, []byte{0x1f, 0x8b}) {
		return f, nil
	}
	reader, err := gzip.NewReader(bytes.NewReader(f.Content))
	if err != nil {
		return f, fmt.Errorf("%s: %w", f.Name, err)
	}
	f.Content, err = source.ReadLimited(f.Name, reader)
	return f, err
}

func isTar(content []byte) bool {
	return len(content) > 512 && bytes.HasPrefix(content[257:], []byte("ustar"))
}

// manifestsInArchive reads an archive as it would read the same folder, and reports whether that is a kustomization.
func manifestsInArchive(ctx context.Context, archive source.File, sealed string) (files []source.File, built bool, err error) {
	entries, err := untar(archive.Content)
	if err != nil {
		return nil, false, fmt.Errorf("%s: %w", archive.Name, err)
	}
	names := slices.Sorted(maps.Keys(entries))
	top := topFolder(names)
	if slices.ContainsFunc(names, func(name string) bool { return path.Dir(name) == top && isKustomization(name) }) {
		files, err = build{Name: archive.Name, Dir: path.Join("/", top), Archive: entries, Sealed: sealed}.files(ctx)
		return files, true, err
	}
	for _, name := range names {
		hidden := strings.HasPrefix(name, ".") || strings.Contains(name, "/.")
		if source.IsManifestName(name) && !hidden && !config.IsInstallation(entries[name]) {
			files = append(files, source.File{Name: archive.Name + "/" + name, Content: entries[name]})
		}
	}
	return files, false, nil
}

// topFolder returns the folder that wraps all entries, as is common in an archive, or ".".
func topFolder(names []string) string {
	if len(names) == 0 {
		return "."
	}
	folder, _, _ := strings.Cut(names[0], "/")
	if slices.ContainsFunc(names, func(name string) bool { return !strings.HasPrefix(name, folder+"/") }) {
		return "."
	}
	return folder
}

// entrySizes checks an archive, and returns the size of each file in it without reading any.
func entrySizes(content []byte) (map[string]int64, error) {
	sizes, total := map[string]int64{}, int64(0)
	return sizes, eachEntry(content, func(name string, header *tar.Header, _ io.Reader) error {
		// A sparse entry can be far larger than the archive.
		switch total += header.Size; {
		case !filepath.IsLocal(name):
			return fmt.Errorf("entry %q is outside the archive's folder; pack it again with relative paths", header.Name)
		case total > source.MaxBytes:
			return source.ErrTooLarge
		case header.Typeflag == tar.TypeReg:
			sizes[name] = header.Size
		case header.Linkname != "" && source.IsManifestName(name):
			return fmt.Errorf("entry %q is a link; pack the file itself, as with tar --dereference", header.Name)
		}
		return nil
	})
}

func untar(content []byte) (map[string][]byte, error) {
	if _, err := entrySizes(content); err != nil {
		return nil, err
	}
	entries := map[string][]byte{}
	return entries, eachEntry(content, func(name string, header *tar.Header, data io.Reader) error {
		if header.Typeflag != tar.TypeReg {
			return nil
		}
		entries[name] = make([]byte, header.Size)
		if _, err := io.ReadFull(data, entries[name]); err != nil {
			return fmt.Errorf("the archive is damaged: %w", err)
		}
		return nil
	})
}

func eachEntry(content []byte, visit func(name string, header *tar.Header, data io.Reader) error) error {
	for reader := tar.NewReader(bytes.NewReader(content)); ; {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("the archive is damaged: %w", err)
		}
		if err := visit(path.Clean(header.Name), header, reader); err != nil {
			return err
		}
	}
}
