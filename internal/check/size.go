package check

import (
	"cmp"
	"encoding/base64"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner"
)

// DefaultMaxObjectSize is etcd's default limit on a request.
const DefaultMaxObjectSize = 3 << 19

// maxRequestSize is the API server's own limit.
const maxRequestSize = 3 << 20

func sizes(a *planner.Analysis) (findings Findings) {
	for _, t := range a.Targets {
		if t.Action == "" {
			continue
		}
		stored, limit := sizeOf(t.Object), cmp.Or(a.MaxObjectSize, DefaultMaxObjectSize)
		sent := stored
		if t.Ref.Is(object.ConfigMap, object.Secret) {
			// These are stored without JSON's escapes and base64.
			stored = dataSize(t.Object) + textSize(t.Object.GetAnnotations())
		}
		for _, part := range []struct {
			what        string
			size, limit int
			fix         string
		}{
			{"data", dataSize(t.Object), corev1.MaxSecretSize, "split it into several objects"},
			{"annotations", textSize(t.Object.GetAnnotations()), validation.TotalAnnotationSizeLimitB, "move the text into a ConfigMap"},
			{"content", stored, limit, "split it, or give --max-object-size if the cluster's etcd takes more"},
			{"JSON", sent, max(limit, maxRequestSize), "split it"},
		} {
			if part.size > part.limit {
				findings = append(findings, Finding{ObjectTooLarge, Error, t.Ref.String(),
					fmt.Sprintf("%s: it has %d bytes of %s, and the limit is %d", t.Origin, part.size, part.what, part.limit), part.fix})
				break
			}
		}
	}
	return findings
}

func sizeOf(o *object.Object) int {
	encoded, _ := o.MarshalJSON()
	return len(encoded)
}

func textSize(texts map[string]string) (size int) {
	for key, value := range texts {
		size += len(key) + len(value)
	}
	return size
}

func dataSize(o *object.Object) (size int) {
	if !object.RefOf(o).Is(object.ConfigMap, object.Secret) {
		return 0
	}
	for _, field := range []string{"data", "binaryData"} {
		for _, value := range object.StringMap(o.Object, field) {
			if field == "binaryData" || object.KindOf(o) == object.Secret {
				plain, _ := base64.StdEncoding.DecodeString(value)
				value = string(plain)
			}
			size += len(value)
		}
	}
	return size
}

// NearLimit finds live objects above 80% of the size limit, which is the default for 0.
func NearLimit(objects []*object.Object, limit int) (findings Findings) {
	limit = cmp.Or(limit, DefaultMaxObjectSize)
	for _, o := range objects {
		if size := sizeOf(o); 5*size > 4*limit {
			findings = append(findings, Finding{ObjectNearLimit, Warning, object.RefOf(o).String(),
				fmt.Sprintf("it has %d bytes, %d%% of the limit of %d, beyond which not even its status can be written", size, 100*size/limit, limit),
				"make such objects smaller; to drop this one, run kubectl delete " + kubectlName(object.RefOf(o))})
		}
	}
	return findings
}
