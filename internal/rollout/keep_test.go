package rollout_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/internal/object"
)

func TestSecretThatIsFilledDuringTheRunIsLeft(t *testing.T) {
	e := beginWithoutControllers(t)
	const secret = `{apiVersion: v1, kind: Secret, metadata: {namespace: NAME, name: key}}`
	e.mustApply(placedConfigMap("settings", "a: b"), placedConfigMap("old", "a: b"), secret)
	var fill sync.Once
	e.connect(e.Proxy(e.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if apiserver.IsWrite(r) && strings.HasSuffix(r.URL.Path, "/settings") {
			fill.Do(func() { e.merge(e.Object(secret), `{"stringData": {"key": "only-copy"}}`) })
		}
		next.ServeHTTP(w, r)
	}))
	e.mustApply(placedConfigMap("settings", "a: c"))
	left, old := e.Live(e.Object(secret)), e.Live(e.Object(placedConfigMap("old", "")))
	if left == nil || object.ReleaseOf(left) != "" || old != nil {
		t.Errorf("the Secret is %v, and the untouched ConfigMap %v", left, old)
	}
}

func TestLeftConfigMapComesBackWithoutConsent(t *testing.T) {
	e := beginWithoutControllers(t)
	other, left := placedConfigMap("other", ""), e.Object(placedConfigMap("left", ""))
	e.mustApply(other, placedConfigMap("left", "colour: red, size: small"))
	e.merge(left, `{"data": {"colour": "mine"}}`)
	e.mustApply(other)
	e.mustApply(other, placedConfigMap("left", "colour: red, size: big"))
	if data := object.StringMap(e.Live(left).Object, "data"); data["colour"] != "mine" || data["size"] != "big" {
		t.Errorf("got %v", data)
	}
}

func TestOwnerOfWhatIsLeftIsLeftToo(t *testing.T) {
	t.Parallel()
	const (
		account = `{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: NAME, name: between}}`
		marked  = `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NAME, name: marked, annotations: {helm.sh/resource-policy: keep}}}`
		secret  = `{apiVersion: v1, kind: Secret, metadata: {namespace: NAME, name: key}}`
	)
	owner, plain := placedConfigMap("owner", ""), placedConfigMap("plain", "")
	for name, test := range map[string]struct {
		// Each object of the chain owns the next, and the last one gets the patch.
		chain []string
		patch string
		left  bool
	}{
		"a marked ConfigMap":               {[]string{owner, marked}, `{}`, true},
		"an edited ConfigMap":              {[]string{owner, plain}, `{"data": {"a": "mine"}}`, true},
		"a filled Secret of a resource":    {[]string{gadgetNamed("owner", "size: big"), secret}, `{"stringData": {"a": "mine"}}`, true},
		"by way of another object":         {[]string{owner, account, marked}, `{}`, true},
		"nothing that is left, in a cycle": {[]string{owner, account, plain, owner}, `{}`, false},
	} {
		t.Run(name, func(t *testing.T) {
			e := beginWithoutControllers(t)
			e.mustApply(append([]string{gadgetCRD(narrow("v1"))}, test.chain...)...)
			for n, owned := range test.chain[1:] {
				o := e.Live(e.Object(test.chain[n]))
				e.merge(e.Object(owned), fmt.Sprintf(`{"metadata": {"ownerReferences": [{"apiVersion": %q, "kind": %q, "name": %q, "uid": %q}]}}`,
					o.GetAPIVersion(), o.GetKind(), o.GetName(), o.GetUID()))
			}
			e.merge(e.Object(test.chain[len(test.chain)-1]), test.patch)
			e.mustApply(gadgetCRD(narrow("v1")))
			for _, document := range test.chain {
				if left := e.Live(e.Object(document)) != nil; left != test.left {
					t.Errorf("left: %t: %s", left, document)
				}
			}
		})
	}
}
