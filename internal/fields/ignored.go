package fields

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
)

// leaveIgnored makes what is sent leave the ignored fields as they are. A key that the release has set and no longer ships is
// sent too, or the apply would remove its data. Any other such field goes, since it may not fit those that replace it.
func (w *Write) leaveIgnored(send *object.Object) {
	if len(w.Rules.Ignored) == 0 {
		return
	}
	keepIgnored(send, w.Live, w.Rules.Ignored)
	for _, key := range keysOf(w.Live) {
		isShipped := slices.ContainsFunc(object.DataFields, func(field string) bool { return object.Value(w.Shipped.Object, field, key.Key) != nil })
		if w.ignores(key) && !isShipped && w.Owners().Ours(key.Path()) {
			object.Set(send.Object, key.Value, key.Field, key.Key)
		}
	}
}

// WithIgnored returns a copy of an object whose ignored fields have their live values.
func (in Input) WithIgnored(o *object.Object) *object.Object {
	o = o.DeepCopy()
	keepIgnored(o, in.Live, in.Rules.Ignored)
	return o
}

// keepIgnored gives the ignored fields their live values, if there is a live object.
func keepIgnored(send, live *object.Object, ignored []object.Pointer) {
	for _, pointer := range ignored {
		if live != nil {
			pointer.CopyField(send.Object, live.DeepCopy().Object)
		}
	}
}

func (w *Write) ignores(key record.Edit) bool { return w.Rules.Ignores(object.Key(key)) }

// ignoredKeysOfOthers returns the keys that an update leaves alone without their being hand edits: ignored ones that are not shipped.
func (w *Write) ignoredKeysOfOthers() []record.Edit {
	return slices.DeleteFunc(keysOf(w.Live), func(key record.Edit) bool {
		return !w.ignores(key) || key.Path().In(w.Shipped) != nil || len(w.Owners().Others(key.Path())) == 0
	})
}
