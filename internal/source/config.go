package source

import (
	"errors"
	"io"
	"path/filepath"

	"github.com/staged-installer/installer/internal/config"
)

// ReadConfig reads installer.yaml and the files that are laid over it.
func ReadConfig(stdin io.Reader, paths ...string) (*config.Installation, error) {
	files, errs := make([]*config.Installation, len(paths)), make([]error, len(paths))
	for n, path := range paths {
		files[n], errs[n] = readConfigFile(stdin, path)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return config.Merge(files...)
}

// readConfigFile resolves a file's paths against its folder.
func readConfigFile(stdin io.Reader, path string) (*config.Installation, error) {
	var content []byte
	var err error
	if path == "-" {
		content, err = ReadLimited(Name(path), stdin)
	} else {
		content, err = readFile(path)
	}
	if err != nil {
		return nil, err
	}
	installation, err := config.ParseFile(Name(path), content)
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
			if release.Sources[i].CAFile = beside(source.CAFile); source.Repo == "" {
				release.Sources[i].Ref = beside(source.Ref)
			}
			for j, file := range source.ValuesFiles {
				source.ValuesFiles[j] = beside(file)
			}
		}
	}
	return installation, nil
}
