package cluster

import (
	"context"
	"errors"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/outage"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/webhook"
)

// WithSurroundings returns the snapshot with what bears on the start of the cluster's servers, as far as the user may read it.
// Listed holds all Services and workloads if the caller has them, and is else nil.
func (c *Client) WithSurroundings(ctx context.Context, f *facts.Facts, listed []*object.Object) (facts.Snapshot, error) {
	s := &surveyor{Client: c, snapshot: f.Snapshot, around: &facts.Surroundings{Objects: map[object.Ref]*object.Object{}}}
	s.snapshot.Surroundings, s.snapshot.Endpoints, s.snapshot.Pods = s.around, maps.Clone(f.Snapshot.Endpoints), slices.Clone(f.Snapshot.Pods)
	if err := s.readObjects(ctx, f, listed); err != nil {
		return s.snapshot, err
	}
	dead := f.DeadServers()
	if len(dead) == 0 && !f.History.Killed {
		return s.snapshot, nil
	}
	known := *f
	known.Snapshot = s.snapshot
	graph := known.GraphNow()
	others, err := s.readOtherServers(ctx)
	err = errors.Join(err, s.readNodes(ctx), s.readRefusals(ctx, graph, slices.Concat(dead, others)), s.readCertificates(ctx, graph, dead))
	return s.snapshot, err
}

type surveyor struct {
	*Client
	snapshot facts.Snapshot
	around   *facts.Surroundings
}

func (s *surveyor) readObjects(ctx context.Context, f *facts.Facts, listed []*object.Object) error {
	served := map[string]bool{}
	for _, hook := range s.snapshot.Webhooks {
		service, _ := hook.Service()
		served[service.Namespace] = true
	}
	for _, server := range f.Servers {
		served[server.Service.Namespace] = true
	}
	keep := func(objects []*object.Object) error {
		for _, o := range objects {
			ref := object.RefOf(o)
			if isWorkload := ref.KeepsPodsRunning(); (served[ref.Namespace] && (isWorkload || ref.Is(object.Service))) || (isWorkload && (outage.IsAgent(o) || outage.IsInjector(o))) {
				s.around.Objects[ref] = o
			}
		}
		return nil
	}
	if listed != nil {
		return keep(listed)
	}
	for _, kind := range []schema.GroupKind{object.Service, object.Deployment, object.StatefulSet, object.DaemonSet} {
		resource, _ := s.snapshot.APIs.Preferred(kind)
		if err := UnlessForbidden(s.EachPage(ctx, resource, "", "", keep)); err != nil {
			return err
		}
	}
	return nil
}

// readOtherServers reads the endpoints behind the webhooks that can stop a pod, and returns the Services that have none.
func (s *surveyor) readOtherServers(ctx context.Context) (dead []object.Ref, err error) {
	for _, hook := range s.snapshot.Webhooks {
		service, inCluster := hook.Service()
		if !inCluster || !outage.MayStopAStart(hook) || object.IsExternalName(s.around.Objects[service]) || slices.Contains(dead, service) {
			continue
		}
		if _, known := s.snapshot.Endpoints[service]; !known {
			endpoints, err := s.Endpoints(ctx, service)
			if UnlessForbidden(err) != nil {
				return nil, err
			} else if err == nil {
				s.snapshot.Endpoints[service] = endpoints
			}
		}
		if s.snapshot.LacksEndpoints(service) {
			dead = append(dead, service)
			err = errors.Join(err, s.readPods(ctx, service.Namespace))
		}
	}
	return dead, err
}

func (s *surveyor) readPods(ctx context.Context, namespace string) error {
	if health.AnyPod(s.snapshot.Pods, func(pod *corev1.Pod) bool { return pod.Namespace == namespace }) {
		return nil
	}
	pods, err := s.Pods(ctx, namespace, "")
	s.snapshot.Pods = append(s.snapshot.Pods, pods...)
	return UnlessForbidden(err)
}

// readNodes keeps only what tells whether a node takes pods.
func (s *surveyor) readNodes(ctx context.Context) error {
	resource, _ := s.snapshot.APIs.Preferred(object.Node)
	nodes := []corev1.Node{}
	err := s.EachPage(ctx, resource, "", "", func(page []*object.Object) error {
		for _, o := range page {
			object.Remove(o.Object, "metadata", "managedFields")
			object.Remove(o.Object, "status", "images")
			node, _ := object.As[corev1.Node](o.Object)
			nodes = append(nodes, node)
		}
		return nil
	})
	if err == nil {
		s.around.Nodes = nodes
	}
	return UnlessForbidden(err)
}

// readRefusals is for the workloads whose status does not say that their pods are refused.
func (s *surveyor) readRefusals(ctx context.Context, graph outage.Graph, servers []object.Ref) error {
	s.around.Refusals = map[object.Ref]string{}
	for _, ref := range object.SortedRefs(graph.Objects) {
		workload := graph.Objects[ref]
		serves := slices.ContainsFunc(servers, func(service object.Ref) bool { return object.Selects(graph.Objects[service], workload) })
		if ref.Is(object.StatefulSet, object.DaemonSet) && (serves || outage.IsAgent(workload)) && !health.Of(workload).Ready() {
			s.around.Refusals[ref] = s.lastWarning(ctx, workload, func(event corev1.Event) bool { return event.Reason == "FailedCreate" })
		}
	}
	return context.Cause(ctx)
}

// readCertificates keeps nothing of a Secret but its certificates, which are public.
func (s *surveyor) readCertificates(ctx context.Context, graph outage.Graph, servers []object.Ref) error {
	s.around.Mounted = map[object.Ref]outage.Mounted{}
	for _, service := range servers {
		mounted := outage.Mounted{}
		for _, workload := range graph.Workloads(service) {
			for _, ref := range slices.DeleteFunc(object.References(workload), func(ref object.Ref) bool { return !ref.Is(object.Secret) }) {
				secret, err := s.Get(ctx, Secrets, ref)
				if UnlessForbidden(err) != nil {
					return err
				} else if secret != nil {
					mounted[ref] = webhook.CertificatesInSecret(secret)
				}
			}
		}
		s.around.Mounted[service] = mounted
	}
	return nil
}
