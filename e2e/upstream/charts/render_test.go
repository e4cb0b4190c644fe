//go:build linux && upstream

package charts

import (
	"encoding/base64"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
)

func TestRendersAsHelmTemplate(t *testing.T) {
	forEachPair(t, func(t *testing.T, p pair) {
		s := shell{t: t, kubeconfig: os.DevNull}
		for _, version := range []string{p.old, p.next} {
			archive, flags := p.archive(t, version), "-n apps --kube-version 1.34.0 --api-versions monitoring.coreos.com/v1 "+p.flags
			helms := objectsIn(t, s.run(0, helm, "template --include-crds --skip-tests release", archive, flags))
			ours := objectsIn(t, s.run(0, installer, "render --name release -f", archive, flags))
			if diff := cmp.Diff(slices.Sorted(maps.Keys(helms)), slices.Sorted(maps.Keys(ours))); diff != "" || len(ours) == 0 {
				t.Fatalf("%s has other objects (-Helm +ours):\n%s", version, diff)
			}
			for name := range helms {
				if diff := cmp.Diff(helms[name], ours[name]); diff != "" {
					t.Errorf("%s: %s (-Helm +ours):\n%s", version, name, diff)
				}
			}
		}
	})
}

// objectsIn returns objects by name, less what the API server would ignore or fill in, and with a mark for each generated text.
func objectsIn(t *testing.T, text string) map[string]any {
	objects := map[string]any{}
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(text)); ; {
		var o unstructured.Unstructured
		switch err := decoder.Decode(&o.Object); {
		case errors.Is(err, io.EOF):
			return objects
		case err != nil:
			t.Fatal(err)
		case o.IsList():
			for _, item := range o.Object["items"].([]any) {
				addObject(objects, unstructured.Unstructured{Object: item.(map[string]any)})
			}
		case o.Object != nil:
			addObject(objects, o)
		}
	}
}

func addObject(objects map[string]any, o unstructured.Unstructured) {
	delete(o.Object, "status")
	if o.GetNamespace() == "apps" {
		o.SetNamespace("")
	}
	maps.DeleteFunc(o.Object["metadata"].(map[string]any), func(_ string, value any) bool {
		fields, isMap := value.(map[string]any)
		return value == nil || (isMap && len(fields) == 0)
	})
	name := strings.Join([]string{o.GetKind(), o.GetNamespace(), o.GetName(), o.GetAnnotations()["helm.sh/hook"]}, " ")
	objects[name] = withoutGenerated(o.Object)
}

// withoutGenerated marks certificates and keys, which are all that these charts generate.
func withoutGenerated(value any) any {
	switch typed := value.(type) {
	case map[string]any:
		for key, item := range typed {
			typed[key] = withoutGenerated(item)
		}
	case []any:
		for i, item := range typed {
			typed[i] = withoutGenerated(item)
		}
	case string:
		if plain, _ := base64.StdEncoding.DecodeString(typed); strings.HasPrefix(string(plain), "-----BEGIN") {
			return strings.SplitN(string(plain), "\n", 2)[0]
		}
	}
	return value
}
