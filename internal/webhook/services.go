package webhook

import "github.com/staged-installer/installer/internal/object"

// CalledService returns the Service behind a CRD's conversion webhook or an APIService, and its port.
func CalledService(o *object.Object) (service object.Ref, port int32, found bool) {
	var reference map[string]any
	switch object.KindOf(o) {
	case object.CRD:
		reference = object.Map(o.Object, "spec", "conversion", "webhook", "clientConfig", "service")
	case object.APIService:
		reference = object.Map(o.Object, "spec", "service")
	}
	service = object.NewRef(object.Service, object.String(reference, "namespace"), object.String(reference, "name"))
	return service, int32(object.Int(reference, 443, "port")), reference != nil
}

// CalledServices returns the Services that an object makes the API server call.
func CalledServices(o *object.Object) []object.Ref {
	var services []object.Ref
	if service, _, found := CalledService(o); found {
		services = append(services, service)
	}
	if object.RefOf(o).IsWebhookConfiguration() {
		for _, hook := range Webhooks(o) {
			if service, found := hook.Service(); found {
				services = append(services, service)
			}
		}
	}
	return services
}
