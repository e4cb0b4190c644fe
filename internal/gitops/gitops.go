// Package gitops reads the Flux or Argo CD object that manages a release, and says where that gets its content.
package gitops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/source"
)

// Manager is a Kustomization, a HelmRelease or an Application.
type Manager struct {
	Ref object.Ref
	// Live is nil if it is gone, or may not be read.
	Live *object.Object
	// IsGone means that its kind is served and may be read, and that it does not exist.
	IsGone bool
	// Given is nil unless it is an Application that renders a chart.
	Given *object.GivenValues
	// Source says where its content comes from, or is "".
	Source string
	// Release is nil unless the content is a chart. Its source has no Ref unless that is in a repository or a registry.
	Release *config.Release
	// IsWhole means that Release has the chart's address and all that is given to it.
	IsWhole bool
}

// String names the manager and its source.
func (m Manager) String() string {
	tool := "Flux"
	if m.Ref.Is(object.ArgoApplication) {
		tool = "Argo CD"
	}
	if m.Source == "" {
		return tool + "'s " + m.Ref.String()
	}
	return fmt.Sprintf("%s's %s, from %s", tool, m.Ref, m.Source)
}

// Reader reads one cluster.
type Reader struct {
	Client *cluster.Client
	APIs   object.APIs
}

// Read describes the manager that an object's marks name.
func (r Reader) Read(ctx context.Context, ref object.Ref) (Manager, error) {
	live, err := r.get(ctx, ref)
	if _, served := r.APIs.Preferred(ref.GroupKind()); live == nil {
		return Manager{Ref: ref, IsGone: served && err == nil}, cluster.UnlessForbidden(err)
	}
	return r.Describe(ctx, live)
}

// Describe is Read for a manager that has been read.
func (r Reader) Describe(ctx context.Context, live *object.Object) (Manager, error) {
	manager := Manager{Ref: object.RefOf(live), Live: live}
	switch {
	case manager.Ref.Is(object.ArgoApplication):
		return withApplication(manager), nil
	case manager.Ref.Is(object.FluxHelmRelease):
		return r.withHelmRelease(ctx, manager)
	}
	spec := object.Map(live.Object, "spec")
	manager.Source = fmt.Sprintf("the folder %s of %s", cmp.Or(object.String(spec, "path"), "."), sourceRef(object.Map(spec, "sourceRef"), live))
	return manager, nil
}

// find returns nil for what may not be read.
func (r Reader) find(ctx context.Context, ref object.Ref) (*object.Object, error) {
	live, err := r.get(ctx, ref)
	return live, cluster.UnlessForbidden(err)
}

// get looks in all namespaces for an object that names none.
func (r Reader) get(ctx context.Context, ref object.Ref) (live *object.Object, err error) {
	resource, served := r.APIs.Preferred(ref.GroupKind())
	if !served {
		return nil, nil
	}
	if ref.Namespace == "" {
		var all []*object.Object
		all, err = r.Client.ListMetadata(ctx, resource, "", "")
		all = slices.DeleteFunc(all, func(o *object.Object) bool { return o.GetName() != ref.Name })
		if len(all) > 0 {
			ref.Namespace = all[0].GetNamespace()
		}
	}
	if err == nil && ref.Namespace != "" {
		live, err = r.Client.Get(ctx, resource, ref)
	}
	return live, err
}

// chartIn returns the source for a chart of a repository. It has no Ref for any address but a server's.
func chartIn(repository, name, version string, values map[string]any) (from config.Source) {
	switch scheme, _, _ := strings.Cut(repository, "://"); scheme {
	case "oci":
		from = config.Source{Ref: strings.TrimSuffix(strings.TrimSuffix(repository, "/")+"/"+name, "/"), Version: version}
	case "https", "http":
		from = config.Source{Ref: name, Repo: repository, Version: version}
	}
	if len(values) > 0 {
		_ = from.Values.Encode(values) // They were decoded from JSON or YAML.
	}
	return from
}

func describeChart(repository, name, version string) string {
	return strings.Join(strings.Fields(fmt.Sprintf("the chart %s %s in %s", name, version, source.Name(repository))), " ")
}

// Listed returns the objects that a manager's status says it has made. It is nil if there is no such list.
func (m Manager) Listed() (refs []object.Ref) {
	for _, item := range object.Maps(m.Live.Object, "status", "resources") {
		refs = append(refs, object.Ref{
			Group: object.String(item, "group"), Kind: object.String(item, "kind"), Namespace: object.String(item, "namespace"), Name: object.String(item, "name"),
		})
	}
	for _, entry := range object.Maps(m.Live.Object, "status", "inventory", "entries") {
		// An ID is NAMESPACE_NAME_GROUP_KIND, with __ for a colon in the name.
		if parts := strings.Split(object.String(entry, "id"), "_"); len(parts) >= 4 {
			last := len(parts) - 1
			refs = append(refs, object.Ref{Group: parts[last-1], Kind: parts[last], Namespace: parts[0], Name: strings.ReplaceAll(strings.Join(parts[1:last-1], "_"), "__", ":")})
		}
	}
	if refs == nil && object.Map(m.Live.Object, "status", "inventory") != nil {
		return []object.Ref{}
	}
	return refs
}

// All returns the cluster's managers of one kind, or none if that is not served.
func (r Reader) All(ctx context.Context, kind schema.GroupKind) (managers []Manager, err error) {
	resource, served := r.APIs.Preferred(kind)
	if !served {
		return nil, nil
	}
	all, err := r.Client.List(ctx, resource, "", "")
	for _, live := range all {
		manager, err := r.Describe(ctx, live)
		if err != nil {
			return nil, err
		}
		managers = append(managers, manager)
	}
	return managers, err
}
