package daemon

import (
	"errors"
	"fmt"
)

// notReady says why this pod's config is not known to be installed and usable, or returns nil.
func (d *Daemon) notReady() error {
	d.mu.Lock()
	problem := d.configErr
	d.mu.Unlock()
	workers := d.allWorkers()
	if problem == nil && len(workers) == 0 {
		return errors.New("no pass has started yet")
	}
	errs := []error{problem}
	for _, w := range workers {
		if err := errors.Join(w.problem(), w.watches.unsynced()); err != nil {
			errs = append(errs, fmt.Errorf("release %s: %w", w.name, err))
		}
	}
	return errors.Join(errs...)
}
