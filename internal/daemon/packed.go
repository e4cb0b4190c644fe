package daemon

import (
	"encoding/json"

	"github.com/staged-installer/installer/internal/record"
)

// pack keeps a rendered chart's objects as JSON, which takes a small part of their memory.
// A pass renders the chart again, so the daemon needs them only to compare and to watch.
func (w Wanted) pack() Wanted {
	if w.Request.Release.Chart == nil {
		return w
	}
	if packed, err := json.Marshal(w.Request.Release.Documents); err == nil {
		w.packed, w.Request.Release.Documents = packed, nil
	}
	return w
}

// release returns the wanted release with its objects.
func (w Wanted) release() record.Release {
	release := w.Request.Release
	if w.packed != nil {
		_ = json.Unmarshal(w.packed, &release.Documents) // This is how a stored revision is read, too.
	}
	return release
}
