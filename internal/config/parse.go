package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
)

// Parse decodes a file that stands alone.
func Parse(file string, content []byte) (*Installation, error) {
	installation, err := ParseFile(file, content)
	if err != nil {
		return nil, err
	}
	return Merge(installation)
}

// ParseFile decodes a file strictly, and reports all its errors at once. Merge checks the values.
func ParseFile(file string, content []byte) (*Installation, error) {
	text, err := PlainText(file, content)
	if err != nil {
		return nil, err
	}
	root, err := onlyDocument(file, text)
	if err != nil {
		return nil, err
	}
	var aliases AliasBudget
	aliases.Earn(text)
	if line, err := aliases.Spend(root); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", file, line, err)
	}
	installation := &Installation{Contents: map[string][]byte{file: content}}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	err = explain(file, root, decoder.Decode(installation))
	if err := errors.Join(err, emptyEntries(file, root, "the file")); err != nil {
		return nil, err
	}
	installation.setPlaces(file, root)
	return installation, nil
}

// emptyEntries finds the null entries of lists, which the decoder drops without a word.
func emptyEntries(file string, node *yaml.Node, key string) error {
	var errs []error
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 1 {
			key = node.Content[i-1].Value
		}
		if node.Kind == yaml.SequenceNode && child.Tag == "!!null" {
			errs = append(errs, fmt.Errorf("%s:%d: an entry of %s is empty; remove it", file, child.Line, key))
		} else if key != "object" && key != "values" { // These may hold anything.
			errs = append(errs, emptyEntries(file, child, key))
		}
	}
	return errors.Join(errs...)
}

// IsInstallation reports whether a file is installer.yaml. A ConfigMap that holds one is not.
func IsInstallation(content []byte) bool {
	const largest = 1 << 20
	if len(content) > largest {
		return false
	}
	text, err := PlainText("", content)
	if err != nil || !bytes.Contains(text, []byte(APIVersion)) {
		return false
	}
	var header struct {
		APIVersion string `yaml:"apiVersion"`
	}
	root, err := onlyDocument("", text)
	return err == nil && root.Decode(&header) == nil && header.APIVersion == APIVersion
}

// onlyDocument parses text, in which only empty documents may follow the first.
func onlyDocument(file string, text []byte) (*yaml.Node, error) {
	if err := CheckSize(text); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, fmt.Errorf("%s: the file is empty; it needs apiVersion, kind and releases", file)
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, SyntaxError(file, 1, text, err)
		case root == nil:
			root = document.Content[0]
		case document.Content[0].Tag != "!!null":
			return nil, fmt.Errorf("%s:%d: a second document; list all releases in one", file, document.Line)
		}
	}
}
