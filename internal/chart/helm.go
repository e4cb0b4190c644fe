package chart

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/source"
)

// TakeOver is how a chart and its values compare with a release that Helm or Argo CD has made.
type TakeOver struct {
	Tool string
	// Changed means that they are not what Helm has deployed.
	Changed bool
	// LostValues are those that only Helm was given, as lines of the config with secrets masked, or "".
	LostValues string
	// Documents are the objects of Helm's revision.
	Documents []object.Document

	hooks []object.Document
	// given are the other tool's values, and lost those of them that the release lacks.
	given, lost map[string]any
	// sameFiles means that the chart's defaults and files are those in Helm's record too.
	sameFiles bool
}

// takeOver returns nil if Helm has no release, or only the record of one that is gone.
func (c *Source) takeOver(chart *helmchart.Chart, values common.Values, cluster Cluster) (*TakeOver, error) {
	if cluster.Helm == nil {
		return nil, nil
	}
	takeOver := c.compareWithHelm(chart, values, cluster.Helm)
	// A take-over that was cut short may have left nothing of Helm's, and Helm's own first install may have made nothing.
	if (len(cluster.Stored) > 0 && cluster.Stored[0].TakesOver) || !cluster.Helm.EverDeployed {
		return &takeOver, nil
	}
	for _, document := range signsOfLife(takeOver.Documents) {
		o := document.Object
		fields, err := cluster.Lookup(o.GetAPIVersion(), o.GetKind(), cmp.Or(o.GetNamespace(), c.Release.Namespace), o.GetName())
		live := &object.Object{Object: fields}
		wasOurs := slices.Contains(object.Owners(live, nil), object.Manager(c.Release.Name)) && object.HelmReleaseOf(live) == ""
		if err != nil || (len(fields) > 0 && !wasOurs) {
			return &takeOver, err
		}
	}
	return nil, nil
}

// signsOfLife leaves out what an uninstall keeps, unless the release has nothing else.
func signsOfLife(documents []object.Document) []object.Document {
	isKept := func(d object.Document) bool {
		return object.RefOf(d.Object).HoldsUserData() || isMarkedToKeep(d.Object)
	}
	if rest := slices.DeleteFunc(slices.Clone(documents), isKept); len(rest) > 0 {
		return rest
	}
	return documents
}

func isMarkedToKeep(o *object.Object) bool {
	return o.GetAnnotations()["helm.sh/resource-policy"] == "keep"
}

// documentsOf leaves out what cannot be read, which is then only not pruned.
func (c *Source) documentsOf(manifests []string) (documents []object.Document) {
	for _, manifest := range manifests {
		decoded, _, _ := c.decode("Helm's record", []byte(SplitAsHelm(manifest)))
		documents = append(documents, decoded...)
	}
	return documents
}

func (c *Source) compareWithHelm(chart *helmchart.Chart, values common.Values, helm *object.HelmRelease) TakeOver {
	takeOver := TakeOver{Tool: "Helm", given: helm.Values, sameFiles: hasFilesOf(chart, helm), Documents: c.documentsOf(helm.Manifests), hooks: c.documentsOf(helm.Hooks)}
	ours, _ := commonutil.CoalesceValues(chart, values)
	theirs, _ := commonutil.CoalesceValues(chart, helm.Values)
	// Flux adds the digest of an artifact to the version.
	version, _, _ := strings.Cut(helm.ChartVersion, "+")
	sameVersion := chart.Metadata.Version == version || chart.Metadata.Version == helm.ChartVersion
	takeOver.Changed = !helm.Deployed || chart.Name() != helm.ChartName || !sameVersion || !hasTemplatesOf(chart, helm) || !sameJSON(ours, theirs)
	takeOver.lost = lostValues(helm.Values, values, ours)
	return takeOver
}

// compareWithApplication returns nil for no values. Only if all are known does a difference show that the user wants a change.
func (r *rendering) compareWithApplication(theirs *object.GivenValues) *TakeOver {
	if theirs == nil {
		return nil
	}
	ours, _ := commonutil.CoalesceValues(r.chart, r.values)
	effective, _ := commonutil.CoalesceValues(r.chart, theirs.Values)
	otherVersion := !source.HasVersion(r.chart.Metadata.Version, theirs.ChartVersion)
	return &TakeOver{
		Tool: "Argo CD", given: theirs.Values, lost: lostValues(theirs.Values, r.values, ours),
		Changed: theirs.Whole && (otherVersion || !sameJSON(ours, effective)),
	}
}

// lostLines returns the values that only the other tool was given, as lines of the config.
func (c *Source) lostLines(ctx context.Context, takeOver *TakeOver, cluster Cluster) string {
	secrets, _ := c.SecretsAmong(ctx, takeOver.given, slices.Concat(takeOver.Documents, takeOver.hooks), cluster)
	encoded, _ := yaml.Marshal(map[string]any{"values": masked(takeOver.lost, nil, secrets)}) // Decoded JSON always encodes.
	lines := strings.TrimSpace(string(encoded))
	if strings.Contains(lines, object.Redacted) {
		lines += "\n# Replace each " + object.Redacted + " with its value, which " + map[string]string{"Helm": "helm get values", "Argo CD": "the Application"}[takeOver.Tool] + " shows."
	}
	return lines
}

// SecretsAmong renders with values to tell which of them are secret, and also returns the objects. Documents are what another tool
// has rendered from them. If the chart does not render, or is nil, all are taken for secret.
func (c *Source) SecretsAmong(ctx context.Context, values map[string]any, documents []object.Document, cluster Cluster) (secrets []string, rendered []object.Document) {
	secrets = slices.Concat(valuesOfSecrets(documents), namedAsSecrets(values), heldBySecrets(documents, values))
	if c != nil {
		cluster.Helm, cluster.Stored = nil, nil
		r := &rendering{source: c, cluster: cluster, lookups: newLookups(cluster.Lookup), reads: newLookups(nil)}
		if result, err := r.render(ctx, values); err == nil {
			return append(secrets, result.State.Secrets.Values...), result.Documents
		}
	}
	eachValue(values, nil, func(_ []string, text string) { secrets = append(secrets, text) })
	return secrets, nil
}

// SplitValues parts values into those that hold no secret, and the others. A list stays whole, since lists do not merge.
func SplitValues(values map[string]any, secrets []string) (plain, secret map[string]any) {
	plain, secret = map[string]any{}, map[string]any{}
	for key, value := range values {
		below, isMap := value.(map[string]any)
		switch {
		case holdsSecretsByName(key, value), len(key) > longestWord && slices.ContainsFunc(secrets, func(text string) bool { return strings.Contains(text, key) }):
			secret[key] = value
		case !isMap && sameJSON(masked(value, []string{key}, secrets), value), isMap && len(below) == 0:
			plain[key] = value
		case isMap:
			rest, held := SplitValues(below, secrets)
			if len(held) > 0 {
				secret[key] = held
			}
			if len(rest) > 0 {
				plain[key] = rest
			}
		default:
			secret[key] = value
		}
	}
	return plain, secret
}

func sameJSON(a, b any) bool {
	first, _ := json.Marshal(a)
	second, _ := json.Marshal(b)
	return bytes.Equal(first, second)
}

// lostValues returns those of Helm's values that the user neither gives again nor changes, and that are no defaults.
func lostValues(helms, given, effective map[string]any) map[string]any {
	lost := map[string]any{}
	for key, value := range helms {
		own, isGiven := given[key]
		theirMap, isMap := value.(map[string]any)
		ownMap, isOwnMap := own.(map[string]any)
		if isMap && (isOwnMap || !isGiven) {
			if below := lostValues(theirMap, ownMap, object.Map(effective, key)); len(below) > 0 {
				lost[key] = below
			}
		} else if (!isGiven || holdsMask(own)) && !sameJSON(value, effective[key]) {
			lost[key] = value
		}
	}
	return lost
}

// holdsMask reports whether a value was copied from our own output, with the mask still in place of a secret.
func holdsMask(value any) (found bool) {
	eachValue(value, nil, func(_ []string, text string) { found = found || text == object.Redacted })
	return found
}

// masked returns values with each one hidden that looks secret, or is found in a Secret.
func masked(value any, path []string, secrets []string) any {
	switch typed := value.(type) {
	case map[string]any:
		fields := map[string]any{}
		for key, item := range typed {
			fields[key] = masked(item, append(slices.Clip(path), key), secrets)
		}
		return fields
	case []any:
		items := make([]any, len(typed))
		for i, item := range typed {
			items[i] = masked(item, path, secrets)
		}
		return items
	}
	isSecret := false
	eachValue(value, path, func(path []string, text string) {
		isSecret = text != "" && (looksSecret(path) || object.HoldsPassword(text) || slices.Contains(secrets, text) || maskWords(text, secrets) != text)
	})
	if isSecret {
		return object.Redacted
	}
	return value
}

// holdsSecretsByName covers all below a key such as password or tokens.
func holdsSecretsByName(key string, value any) (holds bool) {
	isNamed := looksSecret([]string{key}) || looksSecret([]string{strings.TrimSuffix(key, "s")})
	eachValue(value, nil, func(_ []string, text string) { holds = holds || (isNamed && text != "") })
	return holds
}
