package render

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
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
	Files, Set, SetString []string
}

// Given reports whether there are any.
func (f ValueFlags) Given() bool { return len(f.Files)+len(f.Set)+len(f.SetString) > 0 }

// givenValues are a chart's values from this machine: those below the cluster's, and those above.
type givenValues struct {
	files, inline common.Values
	flags         ValueFlags
}

func readValues(from config.Source, flags ValueFlags, readFile valuesReader) (given givenValues, err error) {
	given.flags = flags
	if given.files, err = readFile.all(from.ValuesFiles); err != nil {
		return given, err
	}
	for _, inline := range from.InlineValues() {
		text, _ := yaml.Marshal(withoutAliases(&inline.Node)) // A parsed node always encodes.
		values, err := decodeValues(inline.Place.String()+": values", text)
		if err != nil {
			return given, err
		}
		given.inline = loader.MergeMaps(given.inline, values)
	}
	ofFlags, err := readFile.all(flags.Files)
	given.inline = loader.MergeMaps(given.inline, ofFlags)
	if err == nil {
		_, err = given.merged(nil)
	}
	return given, err
}

// valuesReader reads one file of values.
type valuesReader func(ref string) (source.File, error)

func (read valuesReader) all(refs []string) (merged common.Values, err error) {
	for _, ref := range refs {
		file, err := read(ref)
		if err != nil {
			return nil, err
		}
		values, err := decodeValues(file.Name, file.Content)
		if err != nil {
			return nil, err
		}
		merged = loader.MergeMaps(merged, values)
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
func (g givenValues) merged(fromCluster common.Values) (common.Values, error) {
	values := runtime.DeepCopyJSON(loader.MergeMaps(loader.MergeMaps(g.files, fromCluster), g.inline))
	for _, flag := range []struct {
		name  string
		texts []string
		parse func(string, map[string]any) error
	}{{"--set", g.flags.Set, strvals.ParseInto}, {"--set-string", g.flags.SetString, strvals.ParseIntoString}} {
		for i, text := range flag.texts {
			// The parser's error would quote a part of the value.
			if flag.parse(text, values) != nil {
				place := fmt.Sprintf("number %d", i+1)
				if key, _, found := strings.Cut(text, "="); found {
					place = key
				}
				return nil, fmt.Errorf(`%s %s: write PATH=VALUE, with \, for a comma in the value, and no path through a value that is not a map`,
					flag.name, place)
			}
		}
	}
	return values, nil
}

// valuesInCluster reads the source's valuesFrom.
func (c *chartSource) valuesInCluster(cluster Cluster) (merged common.Values, err error) {
	for _, from := range c.from.ValuesFrom {
		ref, key := c.refOf(from), cmp.Or(from.Key, "values.yaml")
		fields, err := cluster.Lookup("v1", ref.Kind, ref.Namespace, ref.Name)
		if err != nil {
			return nil, err
		}
		text, found := object.Value(fields, "data", key).(string)
		switch {
		case !found && from.Optional:
			continue
		case len(fields) == 0:
			return nil, fmt.Errorf("%s: valuesFrom: %s does not exist; create it, or set optional: true", from.Place, ref)
		case !found:
			return nil, fmt.Errorf("%s: valuesFrom: %s has no key %s; name another with key", from.Place, ref, key)
		}
		content := []byte(text)
		if ref.Is(object.Secret) {
			content, _ = base64.StdEncoding.DecodeString(text) // The server has checked it.
		}
		values, err := decodeValues(ref.String()+" "+key, content)
		if err != nil {
			return nil, err
		}
		if merged = loader.MergeMaps(merged, values); ref.Is(object.Secret) {
			eachValue(values, nil, func(_ []string, text string) { c.redactor.LearnText(text) })
		}
	}
	return merged, nil
}

func (c *chartSource) refOf(from config.ValuesFrom) object.Ref {
	return object.Ref{Kind: from.Kind, Namespace: c.release.Namespace, Name: from.Name}
}
