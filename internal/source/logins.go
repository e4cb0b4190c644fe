package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strings"

	dockerconfig "github.com/docker/cli/cli/config"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"helm.sh/helm/v4/pkg/helmpath"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/config"
)

// repositoryLogin is what helm repo add has stored.
type repositoryLogin struct {
	Name, URL, Username, Password, CAFile string
	ForAllHosts                           bool `json:"pass_credentials_all"`
}

func helmRepositories() ([]repositoryLogin, error) {
	path := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, nil //nolint:nilerr // Most sources need no login, and the server says if one does.
	}
	var file struct{ Repositories []repositoryLogin }
	if yaml.Unmarshal(content, &file) != nil {
		return nil, fmt.Errorf("%s: Helm's list of repositories is malformed; correct it or remove it", path)
	}
	return file.Repositories, nil
}

// HelmRepositories returns the addresses that helm repo add has stored, by their names.
func HelmRepositories() (map[string]string, error) {
	repositories, err := helmRepositories()
	addresses := map[string]string{}
	for _, repository := range repositories {
		addresses[repository.Name] = repository.URL
	}
	return addresses, err
}

// OfArgument returns the source that -f names. As in Helm, REPO/CHART is a chart of a stored repository, unless it is a path.
func OfArgument(ref string) (config.Source, error) {
	repository, chart, _ := strings.Cut(ref, "/")
	if _, err := os.Lstat(ref); err == nil || !IsLocal(ref) || chart == "" || strings.Contains(chart, "/") || IsManifestName(chart) {
		return config.Source{Ref: ref}, nil
	}
	addresses, err := HelmRepositories()
	if addresses[repository] == "" {
		return config.Source{Ref: ref}, err
	}
	return config.Source{Ref: chart, Repo: addresses[repository]}, nil
}

// helmLogin returns the stored login for an address of a source, or none. As in Helm, that of a chart's
// repository goes to another host only if it was stored with --pass-credentials.
func helmLogin(source config.Source, address *url.URL) (repositoryLogin, error) {
	repositories, err := helmRepositories()
	var best repositoryLogin
	for _, login := range repositories {
		stored := strings.TrimSuffix(Name(login.URL), "/") + "/"
		origin := address.Scheme + "://" + address.Host + "/"
		isRepo := stored == strings.TrimSuffix(Name(source.Repo), "/")+"/" && (login.ForAllHosts || strings.HasPrefix(stored, origin))
		if (isRepo || strings.HasPrefix(Name(address.String()), stored)) && len(login.URL) > len(best.URL) {
			best = login
		}
	}
	return best, err
}

// helmKeychain has what helm registry login has stored, which is in Docker's format.
type helmKeychain struct{}

func (helmKeychain) Resolve(target authn.Resource) (authn.Authenticator, error) {
	path := cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json"))
	opened, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return authn.Anonymous, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = opened.Close() }()
	file, err := dockerconfig.LoadFromReader(opened)
	if err != nil {
		return nil, fmt.Errorf("%s: Helm's list of logins is malformed; run helm registry login again", path)
	}
	registry := target.RegistryStr()
	if registry == name.DefaultRegistry {
		registry = authn.DefaultAuthKey
	}
	login, err := file.GetAuthConfig(registry)
	if err != nil || login.Username+login.IdentityToken+login.RegistryToken == "" {
		return authn.Anonymous, err
	}
	return authn.FromConfig(authn.AuthConfig{
		Username: login.Username, Password: login.Password, IdentityToken: login.IdentityToken, RegistryToken: login.RegistryToken,
	}), nil
}

// dockerKeychain has what docker login has stored.
type dockerKeychain struct{}

func (dockerKeychain) Resolve(target authn.Resource) (authn.Authenticator, error) {
	login, err := authn.DefaultKeychain.Resolve(target)
	if err != nil {
		return nil, fmt.Errorf("Docker's logins cannot be read: %w; run docker login again", err)
	}
	return login, nil
}
