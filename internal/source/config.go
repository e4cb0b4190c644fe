package source

import (
	"io"
	"path/filepath"

	"github.com/staged-installer/installer/internal/config"
)

// ReadConfig reads installer.yaml, and resolves its paths against the file's folder.
func ReadConfig(path string, stdin io.Reader) (*config.Installation, error) {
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
