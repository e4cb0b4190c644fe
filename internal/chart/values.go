package chart

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/source"
)

// ValueFlags are the values of the command line. They win over the config's, and later ones over earlier ones.
type ValueFlags struct {
	Files, SetJSON, Set, SetString, SetFile []string
	// Regenerate names the generated values to draw anew.
	Regenerate []string
}

// Given reports whether there are any.
func (f ValueFlags) Given() bool {
	return len(slices.Concat(f.Files, f.SetJSON, f.Set, f.SetString, f.SetFile, f.Regenerate)) > 0
}

// FilesToSet returns the files that --set-file names.
func (f ValueFlags) FilesToSet() (names []string) {
	for _, text := range f.SetFile {
		// A mistake is reported when the values are merged.
		_, _ = strvals.ParseFile(text, func(name []rune) (any, error) {
			names = append(names, string(name))
			return "", nil
		})
	}
	return names
}

// givenValues are a chart's values from this machine: those below the cluster's, and those above.
type givenValues struct {
	files, inline, ofFlags common.Values
	flags                  ValueFlags
	// texts holds the content of each file of --set-file.
	texts map[string]string
	// secrets are those that were encrypted.
	secrets []string
}

// ValuesReader reads one file of values. If that was encrypted, it also returns the texts that were.
type ValuesReader func(ref string) (file source.File, secrets []string, err error)

// ReadValues reads all values that need no cluster.
func (c *Source) ReadValues(flags ValueFlags, read ValuesReader) (err error) {
	given := &c.given
	given.flags = flags
	if given.files, err = given.read(c.From.ValuesFiles, read); err != nil {
		return err
	}
	for _, inline := range c.From.InlineValues() {
		text, _ := yaml.Marshal(withoutAliases(&inline.Node)) // A parsed node always encodes.
		values, err := decodeValues(inline.Place.String()+": values", text)
		if err != nil {
			return err
		}
		given.inline = loader.MergeMaps(given.inline, values)
	}
	given.texts = map[string]string{}
	for _, name := range flags.FilesToSet() {
		file, secrets, err := read(name)
		if err != nil {
			return fmt.Errorf("--set-file: %w", err)
		}
		given.texts[name], given.secrets = string(file.Content), append(given.secrets, secrets...)
	}
	if given.ofFlags, err = given.read(flags.Files, read); err == nil {
		_, err = given.merged(clusterValues{})
	}
	return err
}

// Regenerates returns the entries of --regenerate.
func (c *Source) Regenerates() []string { return c.given.flags.Regenerate }

// Values returns the chart's values from this machine.
func (c *Source) Values() map[string]any {
	values, _ := c.given.merged(clusterValues{}) // ReadValues has reported any error.
	return values
}

func (g *givenValues) read(refs []string, read ValuesReader) (merged common.Values, err error) {
	for _, ref := range refs {
		file, secrets, err := read(ref)
		if err != nil {
			return nil, err
		}
		values, err := decodeValues(file.Name, file.Content)
		if err != nil {
			return nil, err
		}
		merged, g.secrets = loader.MergeMaps(merged, values), append(g.secrets, secrets...)
	}
	return merged, nil
}

// withoutAliases returns a copy that stands alone, since an alias may name an anchor elsewhere in the config.
func withoutAliases(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return withoutAliases(node.Alias)
	}
	plain := *node
	plain.Anchor, plain.Content = "", nil
	for _, child := range node.Content {
		plain.Content = append(plain.Content, withoutAliases(child))
	}
	return &plain
}

// decodeValues leaves the meaning of the text to Helm. It parses first for errors that have a line and quote no value.
func decodeValues(name string, content []byte) (common.Values, error) {
	text, err := config.PlainText(name, content)
	if err != nil {
		return nil, err
	}
	if err := config.CheckSize(text); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var aliases config.AliasBudget
	aliases.Earn(text)
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, config.SyntaxError(name, 1, text, err)
		}
		if root := document.Content[0]; root.Kind != yaml.MappingNode && root.Tag != "!!null" {
			return nil, fmt.Errorf("%s:%d: values must be a map of keys to values", name, root.Line)
		}
		if line, err := aliases.Spend(&document); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, line, err)
		}
	}
	values, err := loader.LoadValues(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("%s: a key or a tag is of a sort that JSON does not have, as in an unrendered {{ }}; put it in quotes", name)
	}
	return values, nil
}

// merged returns a new map of all that the user has given.
func (g *givenValues) merged(inCluster clusterValues) (common.Values, error) {
	values := runtime.DeepCopyJSON(loader.MergeMaps(loader.MergeMaps(g.files, inCluster.values), g.inline))
	for _, target := range inCluster.targets {
		if err := target.setIn(values); err != nil {
			return nil, err
		}
	}
	values = runtime.DeepCopyJSON(loader.MergeMaps(values, g.ofFlags))
	setFile := func(text string, into map[string]any) error {
		return strvals.ParseIntoFile(text, into, func(name []rune) (any, error) { return g.texts[string(name)], nil })
	}
	const plain = `PATH=VALUE, with \, for a comma in the value`
	for _, flag := range []struct {
		name, form string
		texts      []string
		parse      func(string, map[string]any) error
	}{
		{"--set-json", "PATH=JSON or one JSON object", g.flags.SetJSON, setJSON}, {"--set", plain, g.flags.Set, strvals.ParseInto},
		{"--set-string", plain, g.flags.SetString, strvals.ParseIntoString}, {"--set-file", "PATH=FILE", g.flags.SetFile, setFile},
	} {
		for i, text := range flag.texts {
			// The parser's error would quote a part of the value.
			if flag.parse(text, values) != nil {
				place := fmt.Sprintf("number %d", i+1)
				if key, _, found := strings.Cut(text, "="); found && !strings.Contains(key, "{") {
					place = key
				}
				return nil, fmt.Errorf("%s %s: write %s, and no path through a value that is not a map", flag.name, place, flag.form)
			}
		}
	}
	return values, checkResolved(values)
}

func setJSON(text string, into map[string]any) error {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return strvals.ParseJSON(text, into)
	}
	var given map[string]any
	err := json.Unmarshal([]byte(text), &given)
	maps.Copy(into, loader.MergeMaps(into, given))
	return err
}

// checkResolved finds a value that another tool should have replaced with the secret that it stands for.
func checkResolved(values common.Values) error {
	var problems []string
	eachValue(values, nil, func(path []string, text string) {
		if problem := object.Unresolved(text); problem != "" {
			problems = append(problems, "the value "+strings.Join(path, ".")+" "+problem)
		}
	})
	if len(problems) == 0 {
		return nil
	}
	return errors.New(slices.Min(problems))
}
