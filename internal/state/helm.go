package state

import (
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
)

// HelmRecord is the Secrets or ConfigMaps in which Helm keeps a release, oldest first. They hold only their metadata.
type HelmRecord []*object.Object

// FindHelmRecord looks in one namespace, or for "" in all. Without the right to look there is none.
func FindHelmRecord(ctx context.Context, client *cluster.Client, namespace, release string) (found HelmRecord, err error) {
	for _, resource := range helmStores {
		if len(found) == 0 && err == nil {
			found, err = listHelmRecords(ctx, client, resource, namespace, labels.Set{"owner": "helm", "name": release})
			err = cluster.UnlessForbidden(err)
		}
	}
	return found, err
}

var helmStores = []object.Resource{cluster.Secrets, cluster.ConfigMaps}

func listHelmRecords(ctx context.Context, client *cluster.Client, resource object.Resource, namespace string, selector labels.Set) (HelmRecord, error) {
	found, err := client.ListMetadata(ctx, resource, namespace, selector.String())
	slices.SortStableFunc(found, func(a, b *object.Object) int { return helmRevision(a) - helmRevision(b) })
	return found, err
}

// HelmRecords returns all of a cluster, by the name of their release and the namespace in which they are kept.
func HelmRecords(ctx context.Context, client *cluster.Client) (map[object.Ref]HelmRecord, error) {
	records := map[object.Ref]HelmRecord{}
	for _, resource := range helmStores {
		found, err := listHelmRecords(ctx, client, resource, "", labels.Set{"owner": "helm"})
		if err != nil {
			return nil, err
		}
		for _, revision := range found {
			release := object.NewRef(object.PlainHelmRelease, revision.GetNamespace(), revision.GetLabels()["name"])
			records[release] = append(records[release], revision)
		}
	}
	return records, nil
}

func helmRevision(secret *object.Object) int {
	number, _ := strconv.Atoi(secret.GetLabels()["version"])
	return number
}

// Refs returns the names of the Secrets.
func (r HelmRecord) Refs() (refs []object.Ref) {
	for _, secret := range r {
		refs = append(refs, object.RefOf(secret))
	}
	return refs
}

// In returns the Secrets of one namespace.
func (r HelmRecord) In(namespace string) HelmRecord {
	return slices.DeleteFunc(slices.Clone(r), func(secret *object.Object) bool { return secret.GetNamespace() != namespace })
}

// helmRevisionContent is what is needed of one of Helm's revisions.
type helmRevisionContent struct {
	Namespace, Manifest string
	Version             int
	Info                struct{ Status string }
	Config              map[string]any
	Hooks               []struct{ Manifest string }
	Chart               struct {
		Metadata         json.RawMessage
		Templates, Files []helmFile
		Values           map[string]any
		Schema           []byte
	}
}

type helmFile struct {
	Name string
	Data []byte
}

func byName(files []helmFile) map[string][]byte {
	contents := map[string][]byte{}
	for _, file := range files {
		contents[file.Name] = file.Data
	}
	return contents
}

// Read returns the last revision, or nil if that is of an uninstall.
func (r HelmRecord) Read(ctx context.Context, client *cluster.Client) (*object.HelmRelease, error) {
	last, err := readHelmRevision(ctx, client, r[len(r)-1])
	if err != nil || last.Info.Status == "uninstalled" {
		return nil, err
	}
	var metadata struct{ Name, Version string }
	_ = json.Unmarshal(last.Chart.Metadata, &metadata) // A record without it is of no chart that is known.
	release := &object.HelmRelease{
		Namespace: last.Namespace, Revision: last.Version, Deployed: last.Info.Status == "deployed",
		ChartName: metadata.Name, ChartVersion: metadata.Version, Values: last.Config, Manifests: []string{last.Manifest},
		Templates: byName(last.Chart.Templates), Files: byName(last.Chart.Files),
		Defaults: last.Chart.Values, Metadata: last.Chart.Metadata, Schema: last.Chart.Schema,
	}
	for _, hook := range last.Hooks {
		release.Hooks = append(release.Hooks, hook.Manifest)
	}
	release.EverDeployed = release.Deployed
	for _, secret := range slices.Backward(r[:len(r)-1]) {
		if status := secret.GetLabels()["status"]; !release.EverDeployed && (status == "deployed" || status == "superseded") {
			deployed, err := readHelmRevision(ctx, client, secret)
			release.EverDeployed, release.Manifests = true, append(release.Manifests, deployed.Manifest)
			return release, err
		}
	}
	return release, nil
}

// maxHelmRevision bounds what one Secret may unpack to.
const maxHelmRevision = 256 << 20

func readHelmRevision(ctx context.Context, client *cluster.Client, metadata *object.Object) (content helmRevisionContent, err error) {
	ref := object.RefOf(metadata)
	resource := cluster.Secrets
	if ref.Is(object.ConfigMap) {
		resource = cluster.ConfigMaps
	}
	secret, err := client.Get(ctx, resource, ref)
	if err != nil {
		return content, err
	} else if secret == nil {
		return content, fmt.Errorf("%s has just been deleted; is Helm at work on the release?", ref)
	}
	// Helm encodes the compressed JSON as base64, and for a Secret Kubernetes does so again.
	packed := base64.NewDecoder(base64.StdEncoding, strings.NewReader(object.String(secret.Object, "data", "release")))
	if ref.Is(object.Secret) {
		packed = base64.NewDecoder(base64.StdEncoding, packed)
	}
	unpacked, err := gzip.NewReader(packed)
	if err == nil {
		err = json.NewDecoder(io.LimitReader(unpacked, maxHelmRevision)).Decode(&content)
	}
	if err != nil {
		return content, fmt.Errorf("%w: %s is not a record that Helm can read; restore it, or delete it", ErrDamaged, ref)
	}
	return content, nil
}

// FindHelmRelease returns Helm's record of a release that lives in a namespace, and its content. Both are nil if there is none.
func FindHelmRelease(ctx context.Context, client *cluster.Client, namespace, name string) (HelmRecord, *object.HelmRelease, error) {
	// Flux keeps the record beside its HelmRelease, which may be in another namespace.
	found, err := FindHelmRecord(ctx, client, namespace, name)
	if len(found) == 0 && err == nil {
		found, err = FindHelmRecord(ctx, client, "", name)
	}
	tried := map[string]bool{}
	for _, secret := range found {
		where := secret.GetNamespace()
		if tried[where] {
			continue
		}
		tried[where] = true
		switch release, err := found.In(where).Read(ctx, client); {
		case errors.Is(err, ErrDamaged) && where != namespace:
		case errors.Is(err, ErrDamaged):
			return nil, nil, check.Refuse("%v", err)
		case err != nil, release != nil && release.Namespace == namespace:
			return found.In(where), release, err
		}
	}
	return nil, nil, err
}
