package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/config"
)

var manifestSum = checksum([]byte(manifest))

// serveRegistry holds the manifest as team/app:v1. A request reaches it unless the guard has answered.
func serveRegistry(t *testing.T, answered func(http.ResponseWriter, *http.Request) bool) (host string) {
	for _, variable := range []string{"HOME", "DOCKER_CONFIG", "HELM_REGISTRY_CONFIG"} {
		t.Setenv(variable, filepath.Join(t.TempDir(), "none"))
	}
	store := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	artifact, err := mutate.AppendLayers(empty.Image, static.NewLayer([]byte(manifest), fluxContent))
	must(t, err)
	tag, err := name.NewTag(serve(t, store.ServeHTTP).Listener.Addr().String() + "/team/app:v1")
	must(t, err)
	must(t, remote.Write(tag, artifact))
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if !answered(w, r) {
			store.ServeHTTP(w, r)
		}
	}).Listener.Addr().String()
}

// leadingTo takes every connection to one server on loopback, whatever host is asked for.
func leadingTo(host string) *http.Transport {
	return &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, host)
	}}
}

func secretWith(logins string) SecretReader {
	return func(context.Context, string) (*corev1.Secret, error) {
		return &corev1.Secret{Data: map[string][]byte{corev1.DockerConfigJsonKey: []byte(logins)}}, nil
	}
}

func TestLoginsOfARegistry(t *testing.T) {
	host := serveRegistry(t, func(w http.ResponseWriter, r *http.Request) bool {
		if _, password, _ := r.BasicAuth(); password == "hunter2" || r.Header.Get("Authorization") == "Bearer hunter2" {
			return false
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		http.Error(w, r.Header.Get("Authorization"), http.StatusUnauthorized)
		return true
	})
	const right, wrong = `{"username": "u", "password": "hunter2"}`, `{"username": "u", "password": "hunter22"}`
	for _, test := range []struct{ token, logins, want string }{
		{token: "hunter2\n"},
		{token: "u:hunter2"},
		{token: "hunter22", want: "401 Unauthorized; check the address, and that tokenEnv"},
		{want: "the variable that tokenEnv names"},
		{token: "hunter2", logins: `{"HOST": ` + wrong + `}`},
		{logins: `{"HOST": ` + right + `}`},
		{logins: `{"https://HOST/v1/": {"auth": "dTpodW50ZXIy"}}`},
		{logins: `{"HOST": ` + wrong + `, "HOST/team": ` + right + `, "HOST/team/ap": ` + wrong + `}`},
		{logins: `{"HOST": ` + wrong + `}`, want: "401 Unauthorized; check the address, and the login in Secret"},
		{logins: `{"HOST0": ` + right + `}`, want: "has no login for " + host},
		{logins: `{"HOST": {"auth": "hunter2"}}`, want: "has no valid .dockerconfigjson"},
	} {
		t.Setenv("TEST_TOKEN", test.token)
		source := config.Source{Ref: "oci://" + host + "/team/app:v1", TokenEnv: "TEST_TOKEN"}
		if test.logins != "" {
			source.PullSecret = "login"
		}
		_, err := fetch(t, Loader{Secrets: secretWith(`{"auths": ` + strings.ReplaceAll(test.logins, "HOST", host) + `}`)}, source)
		if test.want != "" {
			wantBadInput(t, err, test.want)
		} else if err != nil {
			t.Errorf("%v: %v", test, err)
		}
	}
	_, err := fetch(t, Loader{}, config.Source{Ref: "oci://" + host + "/team/app:v1", PullSecret: "login"})
	wantBadInput(t, err, "pullSecret was not read, since this command uses no cluster; log in with docker login")
}

func TestRetryAfterOfARegistryIsHonoured(t *testing.T) {
	var first, refusals atomic.Int64
	host := serveRegistry(t, func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.Contains(r.URL.Path, "/manifests/") {
			return false
		}
		if first.CompareAndSwap(0, time.Now().UnixNano()); time.Since(time.Unix(0, first.Load())) >= 2*time.Second {
			return false
		}
		refusals.Add(1)
		w.Header().Set("Retry-After", "2")
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	})
	if _, err := fetch(t, Loader{}, config.Source{Ref: "oci://" + host + "/team/app:v1"}); err != nil || refusals.Load() != 1 {
		t.Errorf("%d refusals: %v", refusals.Load(), err)
	}
}

func TestPlainHTTPToARegistryNeedsAPinAndNoLogin(t *testing.T) {
	var requests atomic.Int64
	// As is common, the registry wants a token, and gives one to anyone.
	standIn := leadingTo(serveRegistry(t, func(w http.ResponseWriter, r *http.Request) bool {
		switch requests.Add(1); {
		case r.URL.Path == "/token":
			_, _ = io.WriteString(w, `{"token": "anyone"}`)
		case r.Header.Get("Authorization") == "":
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="http://%s/token"`, r.Host))
			w.WriteHeader(http.StatusUnauthorized)
		default:
			return false
		}
		return true
	}))
	t.Setenv("TEST_TOKEN", "hunter2")
	// The library has its own rule for private addresses. No connection is made to either.
	for _, host := range []string{"registry.test:5000", "10.0.0.1:5000"} {
		loader := Loader{standIn: standIn, Secrets: secretWith(`{"auths": {"` + host + `": {"identitytoken": "hunter2"}}}`)}
		ref := "oci://" + host + "/team/app:v1"
		requests.Store(0)
		for _, source := range []config.Source{
			{Ref: ref}, {Ref: ref, SHA256: manifestSum, TokenEnv: "TEST_TOKEN"}, {Ref: ref, SHA256: manifestSum, PullSecret: "login"},
		} {
			_, err := fetch(t, loader, source)
			if wantBadInput(t, err, "the registry has no HTTPS"); requests.Load() != 0 {
				t.Errorf("%s got a plain request", host)
			}
		}
		_, err := fetch(t, loader, config.Source{Ref: ref, SHA256: manifestSum})
		must(t, err)
	}
}

func TestPlainHTTPConfirmsAPinAndNeverMakesOne(t *testing.T) {
	loader := Loader{standIn: leadingTo(serve(t, serveManifest).Listener.Addr().String())}
	for found, want := range map[string]Pin{
		"":            {State: PinMissing, Obstacle: plainObstacle},
		checksum(nil): {State: PinStale, Obstacle: plainObstacle},
		manifestSum:   {State: PinCurrent, SHA256: manifestSum},
	} {
		pin, err := loader.CheckPin(t.Context(), config.Source{Ref: "http://files.test/a.yaml", SHA256: found}, acceptAny)
		if got := (Pin{State: pin.State, Obstacle: pin.Obstacle, SHA256: pin.SHA256}); err != nil || got != want {
			t.Errorf("%q: got %v (%v), want %v", found, got, err, want)
		}
	}
}

func TestARegistryThatIsDownIsWorthARetry(t *testing.T) {
	refusing := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
	}}
	for _, pin := range []string{"", manifestSum} {
		if _, err := fetch(t, Loader{standIn: refusing}, config.Source{Ref: "oci://registry.test/app:v1", SHA256: pin}); !errors.Is(err, ErrUnavailable) {
			t.Errorf("%q: got %v", pin, err)
		}
	}
}
