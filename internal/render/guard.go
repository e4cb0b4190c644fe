package render

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/staged-installer/installer/internal/config"
)

// guardedFiles sees each file before kustomize does, which would expand aliases without a bound, and quote values in its errors.
type guardedFiles struct {
	filesys.FileSystem
	aliases *config.AliasBudget
	// refusal is kept because kustomize takes a failed read as a reason to try the path as something else.
	refusal error
	// objects counts what has been read, by kind.
	objects map[string]int
	// aliased holds the documents that have aliases, by the path of their file or by their own text.
	aliased map[string][]*yaml.Node
	patches []*aimedPatch
	// inline holds the places of the documents that are given as text.
	inline  map[string]string
	secrets []string
	// read holds the paths that were read. Allow, which may be nil, is given the memory that each new one needs.
	read  map[string]bool
	allow func(bytes int)
}

// aimedPatch is a patch with a target, of which each object of that kind may get a copy.
type aimedPatch struct {
	place string
	kind  *regexp.Regexp
	// source is a key of aliased.
	source string
	// copies is how many have been taken from the budget.
	copies int
}

func newGuardedFiles(files filesys.FileSystem, aliases *config.AliasBudget) *guardedFiles {
	return &guardedFiles{
		FileSystem: files, aliases: aliases, read: map[string]bool{},
		objects: map[string]int{}, aliased: map[string][]*yaml.Node{}, inline: map[string]string{},
	}
}

func (g *guardedFiles) ReadFile(path string) ([]byte, error) {
	content, err := g.FileSystem.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return g.admit(path, content)
}

// admit returns what kustomize gets of a file or a download.
func (g *guardedFiles) admit(path string, content []byte) ([]byte, error) {
	text, err := config.PlainText(path, content)
	if err != nil {
		text = content // It may be a generator's data.
	}
	g.aliases.Earn(text)
	if g.refusal == nil {
		g.refusal = g.checkSize(path, text)
	}
	if g.refusal == nil {
		g.refusal = g.inspect(path, chunk{file: path, line: 1, text: text})
	}
	if g.refusal = cmp.Or(g.refusal, g.spendOnCopies()); g.refusal != nil {
		return nil, g.refusal
	}
	// Kustomize would read only the first document of UTF-16, without a word.
	if bytes.IndexByte(content, 0) >= 0 && bytes.Contains(text, []byte("\n---")) && bytes.Contains(text, []byte("apiVersion:")) {
		return text, nil
	}
	return content, nil
}

// checkSize makes room in the sandbox for a file that is within the limits. Kustomize needs many times its size.
func (g *guardedFiles) checkSize(path string, text []byte) error {
	for _, c := range splitYAML(path, text) {
		if err := config.CheckSize(c.text); err != nil {
			return fmt.Errorf("%s: %w", c.place(1), err)
		}
	}
	// A base that is included again and again must not pay for itself.
	if !g.read[path] && g.allow != nil {
		g.allow(64 * len(text))
	}
	g.read[path] = true
	return nil
}

// CleanedAbs gets an inline document that kustomize could not parse, and now tries as the name of a file.
func (g *guardedFiles) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	dir, file, err := g.FileSystem.CleanedAbs(path)
	if place, isInline := g.inline[path]; err != nil && isInline && g.refusal == nil {
		g.refusal = fmt.Errorf("%s: this is neither a file nor a valid object; "+
			"give it a kind and a name, and put a value that starts with * or ! in quotes", place)
	}
	return dir, file, err
}

// inspect leaves text that is no YAML to kustomize, since it may be a generator's data.
func (g *guardedFiles) inspect(source string, whole chunk) error {
	delete(g.aliased, source)
	for _, c := range splitYAML(whole.file, whole.text) {
		var root yaml.Node
		if c.line += whole.line - 1; yaml.Unmarshal(c.text, &root) != nil || len(root.Content) == 0 {
			continue
		}
		if line, err := g.aliases.Spend(&root); err != nil {
			return fmt.Errorf("%s: %w", c.place(line), err)
		}
		document := root.Content[0]
		if holdsAlias(document) {
			g.aliased[source] = append(g.aliased[source], document)
			document = expanded(c.text)
		}
		g.secrets = append(g.secrets, secretsOf(document)...)
		if err := g.inspectNode(c, document, isKustomization(source)); err != nil {
			return err
		}
	}
	return nil
}

// inspectNode counts objects. In what steers kustomize, it also looks into each text, which may be a patch or a transformer.
func (g *guardedFiles) inspectNode(c chunk, node *yaml.Node, steers bool) error {
	if fieldOf(node, "metadata").Kind != 0 {
		g.objects[fieldOf(node, "kind").Value]++
		steers = steers || fieldOf(node, "apiVersion").Value == "builtin"
	}
	if steers {
		g.objects["ConfigMap"] += len(fieldOf(node, "configMapGenerator").Content)
		g.objects["Secret"] += len(fieldOf(node, "secretGenerator").Content)
		g.notePatch(c, node)
	}
	if steers && node.Kind == yaml.ScalarNode && looksInline.MatchString(node.Value) {
		g.inline[filepath.Join(filepath.Dir(c.file), node.Value)] = c.place(node.Line)
		return g.inspect(node.Value, chunk{file: c.file, line: c.line + node.Line - 1, text: []byte(node.Value)})
	}
	for _, child := range node.Content {
		if err := g.inspectNode(c, child, steers); err != nil {
			return err
		}
	}
	return nil
}

var looksInline = regexp.MustCompile(`:\s|[\n{\[]`)

func (g *guardedFiles) notePatch(c chunk, entry *yaml.Node) {
	target := fieldOf(entry, "target")
	kind, err := regexp.Compile("^(?:" + cmp.Or(fieldOf(target, "kind").Value, ".*") + ")$")
	if target.Kind == 0 || err != nil {
		return
	}
	// A transformer's path is relative to the kustomization that names it, so only its end is known.
	source := cmp.Or(fieldOf(entry, "patch").Value, fieldOf(entry, "jsonOp").Value, filepath.Base(fieldOf(entry, "path").Value))
	g.patches = append(g.patches, &aimedPatch{place: c.place(entry.Line), kind: kind, source: source, copies: 1})
}

// spendOnCopies runs after every read, since a patch may be read before its targets or after them.
func (g *guardedFiles) spendOnCopies() error {
	for source, documents := range g.aliased {
		for _, patch := range g.patches {
			if patch.source != source && patch.source != filepath.Base(source) {
				continue
			}
			for targets := g.count(patch.kind); patch.copies < targets; patch.copies++ {
				if _, err := g.aliases.Spend(&yaml.Node{Content: documents}); err != nil {
					return fmt.Errorf("%s: over all the patch's targets, %w", patch.place, err)
				}
			}
		}
	}
	return nil
}

func (g *guardedFiles) count(kinds *regexp.Regexp) (count int) {
	for kind, objects := range g.objects {
		if kinds.MatchString(kind) {
			count += objects
		}
	}
	return count
}

func holdsAlias(node *yaml.Node) bool {
	return node.Kind == yaml.AliasNode || slices.ContainsFunc(node.Content, holdsAlias)
}

// expanded returns a document as kustomize sees it, with its aliases and merges resolved.
func expanded(text []byte) *yaml.Node {
	document, _ := kyaml.Parse(string(text)) // It has been parsed before.
	if document.DeAnchor() != nil {
		return &yaml.Node{} // Kustomize reports that.
	}
	return document.YNode()
}

// fieldOf returns a map's value, or a zero node. Kustomize reads its own keys in any case, and takes the last.
func fieldOf(node *yaml.Node, key string) *yaml.Node {
	for i := len(node.Content) - 2; i >= 0 && node.Kind == yaml.MappingNode; i -= 2 {
		if strings.EqualFold(node.Content[i].Value, key) {
			return node.Content[i+1]
		}
	}
	return &absent
}

var absent yaml.Node
