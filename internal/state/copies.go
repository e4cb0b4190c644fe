package state

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
)

const (
	copyLabel = "staged-installer/copy"
	copyKey   = "copy.json.gz"
)

// StoredCopy is a copy as it was read. A write fails if another watchdog has changed it since.
type StoredCopy struct {
	record.Copy
	version string
}

func copyName(service object.Ref) string {
	return "staged-installer-copy." + object.DigestOfAll([]string{service.String()})[:16]
}

// Copies returns the watchdog's copies, by the Service of their server. One that cannot be decoded is left out, and is made anew.
func (s *Store) Copies(ctx context.Context) (map[object.Ref]StoredCopy, error) {
	list, err := cluster.Fetch(ctx, s.Client, func() (*corev1.SecretList, error) {
		return s.secrets().List(ctx, metav1.ListOptions{LabelSelector: copyLabel})
	})
	if err != nil {
		return nil, fmt.Errorf("listing the watchdog's copies in %s: %w", s.Namespace, err)
	}
	copies := map[object.Ref]StoredCopy{}
	for _, secret := range list.Items {
		var content record.Copy
		if unpack(secret.Data[copyKey], &content) == nil {
			copies[content.Service] = StoredCopy{content, secret.ResourceVersion}
		}
	}
	return copies, nil
}

// PutCopy stores a copy, or deletes it if it has no ConfigMap. It tries once, since the watchdog will come by again.
func (s *Store) PutCopy(ctx context.Context, stored StoredCopy) error {
	name := copyName(stored.Service)
	if len(stored.ConfigMaps) == 0 {
		return s.secrets().Delete(ctx, name, *metav1.NewRVDeletionPrecondition(stored.version))
	}
	packed, err := pack(stored.Copy)
	if err != nil {
		return err
	} else if len(packed) > maxInventory {
		return fmt.Errorf("the ConfigMaps take %d KiB when compressed, and one Secret holds %d", len(packed)>>10, maxInventory>>10)
	}
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: stored.version, Labels: map[string]string{copyLabel: stored.Service.Namespace}},
		Data:       map[string][]byte{copyKey: packed},
	}
	_, err = s.secrets().Update(ctx, secret, metav1.UpdateOptions{FieldManager: s.Manager})
	if apierrors.IsNotFound(err) {
		secret.ResourceVersion = ""
		_, err = s.secrets().Create(ctx, secret, metav1.CreateOptions{FieldManager: s.Manager})
	}
	return err
}
