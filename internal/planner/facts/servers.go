package facts

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Server is a Service that the API server calls on the release's behalf, with the release's workloads behind it.
type Server struct {
	Service   object.Ref
	Workloads []object.Ref
}

func (f *Facts) findServers() (servers []Server) {
	services := map[object.Ref]bool{}
	for _, hook := range f.Webhooks.Remaining {
		if service, found := f.FinalWebhook(hook).Service(); found {
			services[service] = true
		}
	}
	for _, gone := range f.GoneWebhooks() {
		services[gone.Service] = true
	}
	for _, t := range f.Targets {
		if service, _, found := webhook.CalledService(t.Final); found {
			services[service] = true
		}
	}
	for _, service := range object.SortedRefs(services) {
		server := Server{Service: service}
		for _, t := range f.Targets {
			if t.Ref.IsWorkload() && !t.Ref.Is(object.Job, object.CronJob) && object.Selects(f.Final(service), t.Final) {
				server.Workloads = append(server.Workloads, t.Ref)
			}
		}
		servers = append(servers, server)
	}
	return servers
}

// Server returns the one behind a Service, or nil.
func (f *Facts) Server(service object.Ref) *Server {
	if at := slices.IndexFunc(f.Servers, func(s Server) bool { return s.Service == service }); at >= 0 {
		return &f.Servers[at]
	}
	return nil
}

// WorkloadsOf returns the release's workloads that answer a webhook.
func (f *Facts) WorkloadsOf(hook webhook.Webhook) []object.Ref {
	service, _ := hook.Service()
	if server := f.Server(service); server != nil {
		return server.Workloads
	}
	return nil
}

// Serves reports whether a workload is behind one of the servers.
func (f *Facts) Serves(workload object.Ref) bool {
	return slices.ContainsFunc(f.Servers, func(s Server) bool { return slices.Contains(s.Workloads, workload) })
}

// MissingServerSecrets returns the Secrets that servers mount, and that are not known to hold anything.
func (f *Facts) MissingServerSecrets() (secrets []object.Ref) {
	for _, server := range f.Servers {
		for _, workload := range server.Workloads {
			for _, mount := range object.Mounts(f.Target(workload).Object) {
				if mount.Is(object.Secret) && f.LacksData(mount) {
					secrets = append(secrets, mount)
				}
			}
		}
	}
	return secrets
}

// LacksData reports whether a Secret or ConfigMap is neither live nor shipped with any key.
func (f *Facts) LacksData(secret object.Ref) bool {
	hasData := func(o *object.Object) bool { return o != nil && len(object.Map(o.Object, "data")) > 0 }
	shipped := f.Target(secret)
	return !hasData(f.Snapshot.Live[secret]) && (shipped == nil || !hasData(shipped.Object))
}
