package health

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/staged-installer/installer/internal/object"
)

// Replica is a ready endpoint. Pod is "" for one that is no pod, and Port is 0 if it lacks the port.
type Replica struct {
	Pod     string
	UID     types.UID
	Address string
	Port    int32
}

// Replicas returns the ready endpoints, with the pods' port for the Service's port of that name.
func (e Endpoints) Replicas(portName string) (replicas []Replica) {
	for _, slice := range e {
		var port int32
		for _, candidate := range slice.Ports {
			if ptr.Deref(candidate.Name, "") == portName {
				port = ptr.Deref(candidate.Port, 0)
			}
		}
		for _, endpoint := range slice.Endpoints {
			if !ptr.Deref(endpoint.Conditions.Ready, true) || len(endpoint.Addresses) == 0 {
				continue
			}
			replica := Replica{Address: endpoint.Addresses[0], Port: port}
			if to := endpoint.TargetRef; to != nil && to.Kind == object.Pod.Kind {
				replica.Pod, replica.UID = to.Name, to.UID
			}
			replicas = append(replicas, replica)
		}
	}
	return replicas
}

// Behind returns one replica for each ready pod behind a port of a Service, which may be nil.
func (e Endpoints) Behind(service *object.Object, port int32) (replicas []Replica) {
	if service == nil {
		return nil
	}
	typed, _ := object.As[corev1.Service](service.Object)
	for _, candidate := range typed.Spec.Ports {
		if candidate.Port == port && candidate.Protocol != corev1.ProtocolUDP {
			replicas = slices.DeleteFunc(e.Replicas(candidate.Name), func(r Replica) bool { return r.Port == 0 })
		}
	}
	// A pod with two address families is in two slices.
	slices.SortStableFunc(replicas, func(a, b Replica) int { return strings.Compare(a.Pod, b.Pod) })
	return slices.CompactFunc(replicas, func(a, b Replica) bool { return a.Pod != "" && a.Pod == b.Pod })
}
