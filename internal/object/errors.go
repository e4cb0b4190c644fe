package object

import (
	"errors"
	"fmt"
	"slices"
)

// JoinErrors joins the errors of many objects. It keeps one cause that hits them all from filling the screen.
func JoinErrors(errs []error) error {
	const most = 10
	errs = slices.DeleteFunc(slices.Clone(errs), func(err error) bool { return err == nil })
	if len(errs) > most {
		errs = append(errs[:most], fmt.Errorf("and %d more errors", len(errs)-most))
	}
	return errors.Join(errs...)
}
