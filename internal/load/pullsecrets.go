package load

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/source"
)

// pullSecretRef defaults to the state namespace, since the release's own may come only with the source.
func pullSecretRef(pullSecret, stateNamespace string) object.Ref {
	if namespace, name, qualified := strings.Cut(pullSecret, "/"); qualified {
		return object.NewRef(object.Secret, namespace, name)
	}
	return object.NewRef(object.Secret, stateNamespace, pullSecret)
}

func pullSecretsOf(release config.Release, stateNamespace string) (refs []object.Ref) {
	for _, from := range release.Sources {
		if from.PullSecret != "" {
			refs = append(refs, pullSecretRef(from.PullSecret, stateNamespace))
		}
	}
	return refs
}

// secretReader connects only when a source needs its login.
func (l *Loader) secretReader(stateNamespace string) source.SecretReader {
	return func(ctx context.Context, pullSecret string) (*corev1.Secret, error) {
		installer, err := l.Connect()
		if err != nil {
			return nil, err
		}
		ref := pullSecretRef(pullSecret, stateNamespace)
		secret, err := cluster.Fetch(ctx, installer.Client, func() (*corev1.Secret, error) {
			return installer.Client.Typed.CoreV1().Secrets(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
		})
		switch {
		case apierrors.IsNotFound(err):
			return nil, fmt.Errorf("%s does not exist; make it with kubectl create secret docker-registry -n %s %s, or with the keys username and password", ref, ref.Namespace, ref.Name)
		case apierrors.IsForbidden(err):
			return nil, fmt.Errorf("%w, since this user may not get %s", source.ErrSecretUnread, ref)
		case err != nil:
			return nil, fmt.Errorf("%w: %s: %w", source.ErrUnavailable, ref, err)
		}
		return secret, nil
	}
}
