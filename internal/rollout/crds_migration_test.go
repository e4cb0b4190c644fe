package rollout_test

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/internal/object"
)

func TestMigrationWaitsUntilTheServerStoresTheNewVersion(t *testing.T) {
	e := beginWithoutControllers(t)
	e.mustApply(gadgetCRD(wide("v1"), wide("v2")))
	e.Create(gadgetNamed("mine", both))
	path := "/apis/" + e.Name + ".test/v2"
	var before []byte
	e.Eventually("v2 is discovered", func() bool {
		var err error
		before, err = e.Typed.Discovery().RESTClient().Get().AbsPath(path).DoRaw(e.Context())
		return err == nil
	})
	const staleAnswers = 3
	var asked atomic.Int64
	e.connect(e.Proxy(e.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Path == path && asked.Add(1) <= staleAnswers {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(before)
			return
		}
		if apiserver.IsWrite(r) && strings.HasPrefix(r.URL.Path, path) && asked.Load() <= staleAnswers {
			t.Errorf("%s was rewritten while the server still stored v1", r.URL.Path)
		}
		next.ServeHTTP(w, r)
	}))
	request := e.release(e.Name, gadgetCRD(wide("v2")))
	request.Options.MigrateStorage = true
	e.succeeds(e.installer.Apply(e.Context(), request))
	stored := object.Strings(e.Live(e.Object(gadgetCRD(wide("v2")))).Object, "status", "storedVersions")
	// The object would be unreadable if it were still stored as v1.
	if mine := e.Live(e.Object(gadgetNamed("mine", "", "v2"))); mine == nil || !slices.Equal(stored, []string{"v2"}) {
		t.Errorf("got %v, stored as %v", mine, stored)
	}
}
