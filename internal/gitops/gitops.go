// Package gitops reads the Flux or Argo CD object that manages a release, and says where that gets its content.
package gitops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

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
	// Source says where its content comes from, or is "".
	Source string
	// Release is nil unless the content is a chart from a repository, with values that can be read here.
	Release *config.Release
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
	live, err := r.find(ctx, ref)
	if live == nil {
		return Manager{Ref: ref}, err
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

// find looks in all namespaces for an object that names none. It returns nil for what may not be read.
func (r Reader) find(ctx context.Context, ref object.Ref) (live *object.Object, err error) {
	resource, served := r.APIs.Preferred(ref.GroupKind())
	if !served {
		return nil, nil
	}
	if ref.Namespace == "" {
		var all []*object.Object
		all, err = r.Client.ListMetadata(ctx, resource, "", "")
		all = slices.DeleteFunc(all, func(o *object.Object) bool { return o.GetName() != ref.Name })
		if len(all) == 1 {
			ref.Namespace = all[0].GetNamespace()
		}
	}
	if err == nil && ref.Namespace != "" {
		live, err = r.Client.Get(ctx, resource, ref)
	}
	if cluster.LacksRight(err) {
		return nil, nil
	}
	return live, err
}

// chartIn returns the source for a chart of a repository. It is false for any address but a server's.
func chartIn(repository, name, version string, values map[string]any) (from config.Source, fetchable bool) {
	from = config.Source{Ref: name, Repo: repository, Version: version}
	if strings.HasPrefix(repository, "oci://") {
		from.Ref, from.Repo = strings.TrimSuffix(strings.TrimSuffix(repository, "/")+"/"+name, "/"), ""
	}
	if len(values) > 0 && from.Values.Encode(values) != nil {
		return from, false
	}
	scheme, _, _ := strings.Cut(repository, "://")
	return from, slices.Contains([]string{"oci", "https", "http"}, scheme)
}

func describeChart(repository, name, version string) string {
	return strings.Join(strings.Fields(fmt.Sprintf("the chart %s %s in %s", name, version, source.Name(repository))), " ")
}
