package cluster

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ID returns the UID of the Namespace kube-system, which cannot be deleted and so names the cluster.
// It lists, since the installer's roles may list Namespaces but get only their own.
func (c *Client) ID(ctx context.Context) (string, error) {
	list, err := Fetch(ctx, c, func() (*corev1.NamespaceList, error) {
		return c.Typed.CoreV1().Namespaces().List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + metav1.NamespaceSystem})
	})
	if err != nil {
		return "", fmt.Errorf("reading the UID of kube-system: %w", err)
	}
	if len(list.Items) == 0 {
		return "", errors.New("the cluster has no Namespace kube-system")
	}
	return string(list.Items[0].UID), nil
}
