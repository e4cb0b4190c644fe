package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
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

// login is who a server is asked as.
type login struct {
	authn.Authenticator
	// advice is the cure for a refusal.
	advice string
}

// givenLogin takes the first of tokenEnv and pullSecret. Place is a host with a path. Without either it has no
// Authenticator, and its advice is "" or says why the Secret was not used.
func (l *Loader) givenLogin(ctx context.Context, source config.Source, place string) (given login, err error) {
	if source.TokenEnv != "" && (source.PullSecret == "" || os.Getenv(source.TokenEnv) != "") {
		token, err := tokenOf(source)
		given = login{&authn.Bearer{Token: token}, "check the address, and that tokenEnv holds a bearer token or USER:PASSWORD"}
		if user, password, found := strings.Cut(token, ":"); found { // No bearer token has a colon.
			given = login{&authn.Basic{Username: user, Password: password}, "check the address, and the user and password in tokenEnv"}
		}
		return given, err
	}
	if source.PullSecret == "" {
		return given, nil
	}
	given, err = l.secretLogin(ctx, source, place)
	if errors.Is(err, ErrSecretUnread) {
		return login{advice: err.Error() + "; "}, nil
	} else if err != nil {
		return given, fmt.Errorf("%s: pullSecret: %w", source.PlaceOf("pullSecret"), err)
	}
	return given, nil
}

// registryLogin goes on to this machine's logins.
func (l *Loader) registryLogin(ctx context.Context, source config.Source, repository name.Repository) (login, error) {
	given, err := l.givenLogin(ctx, source, repository.Name())
	if given.Authenticator != nil || err != nil {
		return given, err
	}
	stored, err := authn.Resolve(ctx, authn.NewMultiKeychain(helmKeychain{}, dockerKeychain{}), repository)
	switch {
	case err != nil:
		return given, fmt.Errorf("%s%s: %w", ociScheme, repository, err)
	case stored != authn.Anonymous:
		return login{stored, given.advice + "check the address, and renew the login that docker login or helm registry login has stored"}, nil
	case given.advice != "":
		return login{stored, given.advice + "log in with docker login or helm registry login, or set tokenEnv"}, nil
	}
	return login{stored, "check the address, and log in with docker login, helm registry login, tokenEnv or pullSecret"}, nil
}

// serverLogin is for an https:// address. It goes on to the address's own user, and then to what helm repo add has stored.
func (l *Loader) serverLogin(ctx context.Context, source config.Source, address *url.URL, stored repositoryLogin) (login, error) {
	given, err := l.givenLogin(ctx, source, address.Host+address.Path)
	switch {
	case given.Authenticator != nil, err != nil:
		return given, err
	case address.User != nil:
		return login{authn.Anonymous, "check the address, and the user and password in it"}, nil
	case stored.Username != "":
		return login{&authn.Basic{Username: stored.Username, Password: stored.Password},
			given.advice + "check the address, and renew the login that helm repo add has stored"}, nil
	case source.Repo != "" && !isOrigin(source, address.Host):
		return login{authn.Anonymous, "a repository's login is not sent to another host; store it with helm repo add --pass-credentials"}, nil
	case source.IsDependency:
		return login{authn.Anonymous, "check the address, and give the dependency's repository a login with helm repo add"}, nil
	}
	return login{authn.Anonymous, given.advice + "check the address, and give a login with tokenEnv or helm repo add"}, nil
}

// setOn adds the login to a request.
func (l login) setOn(request *http.Request) {
	// Logins that are held in memory always have a config.
	if content, _ := l.Authorization(); content.RegistryToken != "" {
		request.Header.Set("Authorization", "Bearer "+content.RegistryToken)
	} else if content.Username != "" {
		request.SetBasicAuth(content.Username, content.Password)
	}
}

// isOrigin reports whether a host is the one that the source names.
func isOrigin(source config.Source, host string) bool {
	_, rest, _ := strings.Cut(Name(cmp.Or(source.Repo, source.Ref)), "://")
	named, _, _ := strings.Cut(rest, "/")
	return scopeOf(named) == scopeOf(host)
}

// secretLogin takes a Secret's user and password, or else the longest entry of Docker's format that covers the place.
// Docker's own reader would run the helpers that a Secret names.
func (l *Loader) secretLogin(ctx context.Context, source config.Source, place string) (login, error) {
	if l.Secrets == nil {
		return login{}, fmt.Errorf("%w, since this command uses no cluster", ErrSecretUnread)
	}
	secret, err := l.Secrets(ctx, source.PullSecret)
	if err != nil {
		return login{}, err
	}
	ref := "Secret/" + secret.Namespace + "/" + secret.Name
	advice := "check the address, and the login in " + ref
	host, _, _ := strings.Cut(place, "/")
	isMeant := isOrigin(source, host) && !source.IsDependency
	if user := secret.Data[corev1.BasicAuthUsernameKey]; len(user) > 0 && isMeant {
		password := strings.TrimRight(string(secret.Data[corev1.BasicAuthPasswordKey]), "\r\n")
		return login{&authn.Basic{Username: strings.TrimSpace(string(user)), Password: password}, advice}, nil
	} else if len(user) > 0 {
		return login{}, nil
	}
	var file struct{ Auths map[string]authn.AuthConfig }
	if json.Unmarshal(secret.Data[corev1.DockerConfigJsonKey], &file) != nil { // Its error may quote the password.
		return login{}, fmt.Errorf("%s has no valid %s, and no username and password; make it with kubectl create secret docker-registry",
			ref, corev1.DockerConfigJsonKey)
	}
	best, longest := "", 0
	for server := range file.Auths {
		if scope := scopeOf(server); strings.HasPrefix(place+"/", scope) && len(scope) > longest {
			best, longest = server, len(scope)
		}
	}
	switch {
	case best != "":
		return login{authn.FromConfig(file.Auths[best]), advice}, nil
	case isMeant && ociReference(source) != "":
		return login{}, fmt.Errorf("%s has no login for %s; make it with --docker-server %[2]s", ref, host)
	}
	// It may be for the registry that the repository's index leads to.
	return login{advice: ref + " has no login for " + host + "; "}, nil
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
