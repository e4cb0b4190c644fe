package render

import (
	"bytes"
	"fmt"
	"regexp"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/staged-installer/installer/internal/config"
)

// guardedFiles refuses a file whose aliases are over the budget. Kustomize would expand them without a bound.
type guardedFiles struct {
	filesys.FileSystem
	aliases *config.AliasBudget
	// refusal is kept because kustomize takes a failed read as a reason to try the path as something else.
	refusal error
}

var mayHoldAlias = regexp.MustCompile(`(^|[\s\[{,:])\*[\w-]`)

func (g *guardedFiles) ReadFile(path string) ([]byte, error) {
	content, err := g.FileSystem.ReadFile(path)
	if g.aliases.Earn(content); err != nil {
		return nil, err
	}
	if line, err := g.spend(content, isKustomization(path)); err != nil {
		g.refusal = fmt.Errorf("%s:%d: %w", path, line, err)
		return nil, g.refusal
	}
	return content, nil
}

// spend leaves text that is no YAML to kustomize, since it may be a generator's data.
func (g *guardedFiles) spend(content []byte, holdsPatches bool) (line int, err error) {
	if !bytes.Contains(content, []byte("&")) || !mayHoldAlias.Match(content) {
		return 0, nil
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); err == nil; {
		var root yaml.Node
		if decoder.Decode(&root) != nil {
			break
		}
		if line, err = g.aliases.Spend(&root); err == nil && holdsPatches {
			line, err = g.spendOnTexts(&root)
		}
	}
	return line, err
}

// spendOnTexts covers the patches that a kustomization holds as text.
func (g *guardedFiles) spendOnTexts(node *yaml.Node) (line int, err error) {
	if _, err := g.spend([]byte(node.Value), false); err != nil {
		return node.Line, err
	}
	for _, child := range node.Content {
		if line, err := g.spendOnTexts(child); err != nil {
			return line, err
		}
	}
	return 0, nil
}
