package chart

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
)

// clusterValues are those of valuesFrom.
type clusterValues struct {
	values  common.Values
	targets []target
	// secrets are the texts that come from a Secret.
	secrets []string
}

// target is a key that holds one value, for a targetPath.
type target struct {
	from config.ValuesFrom
	text string
}

// setIn gives the value the type that --set would, unless it is in quotes. A comma parts items only between braces.
func (t target) setIn(values map[string]any) error {
	text, parse := t.text, strvals.ParseInto
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		text, parse = text[1:last], strvals.ParseLiteralInto
	} else if !strings.HasPrefix(text, "{") || !strings.HasSuffix(text, "}") || strings.ContainsAny(text, `":`) {
		text = strings.NewReplacer(`\`, `\\`, ",", `\,`).Replace(text)
		if strings.HasPrefix(text, "{") {
			text = `\` + text
		}
	}
	// The parser's error would quote a part of the value.
	if parse(t.from.TargetPath+"="+text, values) != nil {
		return fmt.Errorf("%s: targetPath %s: write it as for --set, with no path through a value that is not a map", t.from.Place, t.from.TargetPath)
	}
	return nil
}

// ValuesFrom returns the objects from which the chart takes values.
func (c *Source) ValuesFrom() (refs []object.Ref) {
	for _, from := range c.From.ValuesFrom {
		refs = append(refs, object.Ref{Kind: from.Kind, Namespace: c.Release.Namespace, Name: from.Name})
	}
	return refs
}

func (c *Source) valuesInCluster(cluster Cluster) (all clusterValues, err error) {
	if cluster.Lookup == nil {
		return all, nil
	}
	for n, ref := range c.ValuesFrom() {
		from := c.From.ValuesFrom[n]
		content, found, err := readKey(cluster, from, ref)
		if err != nil {
			return all, err
		} else if !found {
			continue
		}
		values := common.Values{}
		if from.TargetPath != "" {
			all.targets = append(all.targets, target{from, string(content)})
			err = all.targets[len(all.targets)-1].setIn(values)
		} else if values, err = decodeValues(ref.String()+" "+keyOf(from), content); err == nil {
			all.values = loader.MergeMaps(all.values, values)
		}
		if err != nil {
			return all, err
		} else if ref.Is(object.Secret) {
			eachValue(values, nil, func(_ []string, text string) { all.secrets = append(all.secrets, text) })
		}
	}
	return all, nil
}

func keyOf(from config.ValuesFrom) string { return cmp.Or(from.Key, "values.yaml") }

func readKey(cluster Cluster, from config.ValuesFrom, ref object.Ref) (content []byte, found bool, err error) {
	fields, err := cluster.Lookup("v1", ref.Kind, ref.Namespace, ref.Name)
	text, found := object.Value(fields, "data", keyOf(from)).(string)
	switch {
	case err != nil, !found && from.Optional:
		return nil, false, err
	case len(fields) == 0:
		return nil, false, fmt.Errorf("%s: valuesFrom: %s does not exist; create it, or set optional: true", from.Place, ref)
	case !found:
		return nil, false, fmt.Errorf("%s: valuesFrom: %s has no key %s; name another with key", from.Place, ref, keyOf(from))
	case ref.Is(object.Secret):
		content, _ = base64.StdEncoding.DecodeString(text) // The server has checked it.
		return content, true, nil
	}
	return []byte(text), true, nil
}
