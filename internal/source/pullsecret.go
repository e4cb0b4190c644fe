package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/config"
)

// SecretReader returns the Secret that a pullSecret names. Its error wraps ErrSecretUnread if other logins may be tried.
type SecretReader func(ctx context.Context, pullSecret string) (*corev1.Secret, error)

// ErrSecretUnread means that a pullSecret is out of this command's reach.
var ErrSecretUnread = errors.New("pullSecret was not read")

// registryLogin is who a registry is asked as.
type registryLogin struct {
	authn.Authenticator
	// advice is the cure for a refusal, or "" for the usual one.
	advice string
}

// loginFor takes the first of tokenEnv, pullSecret, and this machine's logins.
func (l *Loader) loginFor(ctx context.Context, source config.Source, repository name.Repository) (login registryLogin, err error) {
	if source.TokenEnv != "" && (source.PullSecret == "" || os.Getenv(source.TokenEnv) != "") {
		token, err := tokenOf(source)
		login = registryLogin{&authn.Bearer{Token: token}, "check the address, and that tokenEnv holds a bearer token or USER:PASSWORD"}
		if user, password, found := strings.Cut(token, ":"); found { // No bearer token has a colon.
			login.Authenticator = &authn.Basic{Username: user, Password: password}
		}
		return login, err
	}
	if source.PullSecret != "" {
		if login, err = l.secretLogin(ctx, source.PullSecret, repository); err == nil {
			return login, nil
		} else if !errors.Is(err, ErrSecretUnread) {
			return login, fmt.Errorf("%s: pullSecret: %w", source.PlaceOf("pullSecret"), err)
		}
		login.advice = err.Error() + "; log in with docker login or helm registry login, or set tokenEnv"
	}
	if login.Authenticator, err = authn.Resolve(ctx, authn.NewMultiKeychain(helmKeychain{}, dockerKeychain{}), repository); err != nil {
		return login, fmt.Errorf("%s%s: %w", ociScheme, repository, err)
	}
	return login, nil
}

// secretLogin takes the longest entry that covers the repository. Docker's own reader would run the helpers that a Secret names.
func (l *Loader) secretLogin(ctx context.Context, pullSecret string, repository name.Repository) (registryLogin, error) {
	if l.Secrets == nil {
		return registryLogin{}, fmt.Errorf("%w, since this command uses no cluster", ErrSecretUnread)
	}
	secret, err := l.Secrets(ctx, pullSecret)
	if err != nil {
		return registryLogin{}, err
	}
	ref := "Secret/" + secret.Namespace + "/" + secret.Name
	var file struct{ Auths map[string]authn.AuthConfig }
	if json.Unmarshal(secret.Data[corev1.DockerConfigJsonKey], &file) != nil { // Its error may quote the password.
		return registryLogin{}, fmt.Errorf("%s has no valid %s; make it with kubectl create secret docker-registry", ref, corev1.DockerConfigJsonKey)
	}
	best, longest := "", 0
	for server := range file.Auths {
		if scope := scopeOf(server); strings.HasPrefix(repository.Name()+"/", scope) && len(scope) > longest {
			best, longest = server, len(scope)
		}
	}
	if best == "" {
		return registryLogin{}, fmt.Errorf("%s has no login for %s; make it with --docker-server %[2]s", ref, repository.RegistryStr())
	}
	return registryLogin{authn.FromConfig(file.Auths[best]), "check the address, and the login in " + ref}, nil
}

// scopeOf returns the start of the repositories that a login is for. A server may be written as a URL of its API.
func scopeOf(server string) string {
	server = strings.TrimPrefix(strings.TrimPrefix(server, "https://"), "http://")
	host, path, _ := strings.Cut(strings.TrimSuffix(server, "/")+"/", "/")
	if host == "docker.io" {
		host = name.DefaultRegistry
	}
	if path == "v1/" || path == "v2/" {
		path = ""
	}
	return host + "/" + path
}
