package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func (p *program) routes() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /validate", p.admit(p.validate))
	routes.HandleFunc("POST /mutate", p.admit(mutate))
	routes.HandleFunc("POST /convert", convert)
	// That is all that an APIService needs to be Available.
	routes.HandleFunc("GET /apis/{group}/{version}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(metav1.APIResourceList{GroupVersion: r.PathValue("group") + "/" + r.PathValue("version")})
	})
	return routes
}

// subject holds the fields of any object that the webhooks look at.
type subject struct {
	Kind     string
	Metadata metav1.ObjectMeta
	Data     struct{ Colour string }
	Spec     struct{ Size int }
}

func (p *program) admit(decide func(subject, *admissionv1.AdmissionResponse)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil || review.Request == nil {
			http.Error(w, "not an AdmissionReview", http.StatusBadRequest)
			return
		}
		if p.hung.Load() {
			<-r.Context().Done()
			return
		}
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
		var s subject
		if json.Unmarshal(review.Request.Object.Raw, &s) == nil && time.Since(p.started) >= p.allowFor {
			decide(s, review.Response)
		}
		if p.hangsUp && p.stopping.Load() {
			w.Header().Set("Connection", "close")
		}
		review.Request = nil
		_ = json.NewEncoder(w).Encode(review)
	}
}

func (p *program) validate(s subject, response *admissionv1.AdmissionResponse) {
	denial := ""
	switch {
	case s.Kind == "ConfigMap" && s.Data.Colour != "" && !slices.Contains(p.colours, s.Data.Colour):
		denial = fmt.Sprintf("colour %q is not one of %v", s.Data.Colour, p.colours)
	case s.Kind == "Widget" && s.Spec.Size < 1:
		denial = "spec.size must be at least 1"
	case s.Metadata.Annotations["deny"] != "":
		denial = s.Metadata.Annotations["deny"]
	}
	if denial != "" {
		response.Allowed, response.Result = false, &metav1.Status{Message: denial}
	}
}

func mutate(s subject, response *admissionv1.AdmissionResponse) {
	if s.Metadata.Annotations == nil {
		response.PatchType = new(admissionv1.PatchTypeJSONPatch)
		response.Patch = []byte(`[{"op": "add", "path": "/metadata/annotations", "value": {"defaulted": "true"}}]`)
	}
}

// convert serves Widgets in any version; all have the same fields.
func convert(w http.ResponseWriter, r *http.Request) {
	type objects = []*unstructured.Unstructured
	var review struct {
		metav1.TypeMeta
		Request *struct {
			UID               string
			DesiredAPIVersion string
			Objects           objects
		} `json:"request,omitempty"`
		Response struct {
			UID              string        `json:"uid"`
			Result           metav1.Status `json:"result"`
			ConvertedObjects objects       `json:"convertedObjects"`
		} `json:"response"`
	}
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil || review.Request == nil {
		http.Error(w, "not a ConversionReview", http.StatusBadRequest)
		return
	}
	for _, o := range review.Request.Objects {
		o.SetAPIVersion(review.Request.DesiredAPIVersion)
	}
	review.Response.UID, review.Response.ConvertedObjects = review.Request.UID, review.Request.Objects
	review.Response.Result.Status, review.Request = metav1.StatusSuccess, nil
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(review)
}
