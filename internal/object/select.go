package object

import "k8s.io/apimachinery/pkg/runtime/schema"

// OfKind returns the objects that have one of the kinds, in a new slice.
func OfKind(objects []*Object, kinds ...schema.GroupKind) []*Object {
	var picked []*Object
	for _, o := range objects {
		if RefOf(o).Is(kinds...) {
			picked = append(picked, o)
		}
	}
	return picked
}

// ObjectsOf returns the objects of documents.
func ObjectsOf(documents []Document) []*Object {
	objects := make([]*Object, len(documents))
	for i, document := range documents {
		objects[i] = document.Object
	}
	return objects
}

// Like returns an object that has nothing but the kind and the name of o.
func Like(o *Object) *Object {
	like := &Object{}
	like.SetGroupVersionKind(o.GroupVersionKind())
	like.SetNamespace(o.GetNamespace())
	like.SetName(o.GetName())
	return like
}
