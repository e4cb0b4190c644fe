package render

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/object"
)

// TakeOver is how a chart and its values compare with a release that Helm has made.
type TakeOver struct {
	// Changed means that they are not what Helm has deployed.
	Changed bool
	// LostValues are those that only Helm was given, as lines of the config with secrets masked, or "".
	LostValues string
	// Documents are the objects of Helm's revision.
	Documents []object.Document
}

func compareWithHelm(chart *helmchart.Chart, values common.Values, helm *object.HelmRelease) TakeOver {
	var takeOver TakeOver
	for _, manifest := range helm.Manifests {
		// What cannot be read is only not pruned.
		decoded, _ := Decode("Helm's record", []byte(splitAsHelm(manifest)))
		takeOver.Documents = append(takeOver.Documents, decoded.Documents...)
	}
	ours, _ := commonutil.CoalesceValues(chart, values)
	theirs, _ := commonutil.CoalesceValues(chart, helm.Values)
	sameTemplates := len(chart.Templates) == len(helm.Templates) && !slices.ContainsFunc(chart.Templates, func(file *common.File) bool {
		return !bytes.Equal(file.Data, helm.Templates[file.Name])
	})
	// Flux adds the digest of an artifact to the version.
	version, _, _ := strings.Cut(helm.ChartVersion, "+")
	sameVersion := chart.Metadata.Version == version || chart.Metadata.Version == helm.ChartVersion
	takeOver.Changed = !helm.Deployed || chart.Name() != helm.ChartName || !sameVersion || !sameTemplates || !sameJSON(ours, theirs)

	if lost := lostValues(helm.Values, values, ours); len(lost) > 0 {
		secrets := secretsIn(takeOver.Documents, nil, helm.Values)
		lines, _ := yaml.Marshal(map[string]any{"values": masked(lost, nil, secrets)}) // Decoded JSON always encodes.
		takeOver.LostValues = strings.TrimSpace(string(lines))
	}
	return takeOver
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
		} else if !isGiven && !sameJSON(value, effective[key]) {
			lost[key] = value
		}
	}
	return lost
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
		isSecret = looksSecret(path) || maskWords(text, secrets) != text ||
			slices.ContainsFunc(secrets, func(secret string) bool { return secret == text || (len(text) > 5 && strings.Contains(secret, text)) })
	})
	if isSecret {
		return object.Redacted
	}
	return value
}
