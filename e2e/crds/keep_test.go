package crds

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/internal/object"
)

func TestSecretThatIsFilledDuringTheRunIsLeft(t *testing.T) {
	e := begin(t)
	const secret = `{apiVersion: v1, kind: Secret, metadata: {namespace: NAME, name: key}}`
	e.apply(configMap("settings", "a: b"), configMap("old", "a: b"), secret)
	var fill sync.Once
	e.connect(e.Proxy(e.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if apiserver.IsWrite(r) && strings.HasSuffix(r.URL.Path, "/settings") {
			fill.Do(func() { e.merge(e.Object(secret), `{"stringData": {"key": "only-copy"}}`) })
		}
		next.ServeHTTP(w, r)
	}))
	e.apply(configMap("settings", "a: c"))
	left, old := e.Live(e.Object(secret)), e.Live(e.Object(configMap("old", "")))
	if left == nil || object.ReleaseOf(left) != "" || old != nil {
		t.Errorf("the Secret is %v, and the untouched ConfigMap %v", left, old)
	}
}

func TestLeftConfigMapComesBackWithoutConsent(t *testing.T) {
	e := begin(t)
	other, left := configMap("other", ""), e.Object(configMap("left", ""))
	e.apply(other, configMap("left", "colour: red, size: small"))
	e.merge(left, `{"data": {"colour": "mine"}}`)
	e.apply(other)
	e.apply(other, configMap("left", "colour: red, size: big"))
	if data := object.StringMap(e.Live(left).Object, "data"); data["colour"] != "mine" || data["size"] != "big" {
		t.Errorf("got %v", data)
	}
}
