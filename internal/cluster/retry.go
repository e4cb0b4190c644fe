package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/staged-installer/installer/internal/webhook"
)

// Final marks an error that no retry will cure.
type Final struct{ error }

// NoRetry makes Retry return err at once.
func NoRetry(err error) error {
	if err == nil {
		return nil
	}
	return Final{err}
}

func (f Final) Unwrap() error { return f.error }

// Again marks an error that is worth a retry, whatever its status.
type Again struct{ error }

// TryAgain makes Retry go on after err.
func TryAgain(err error) error { return Again{err} }

func (a Again) Unwrap() error { return a.error }

// Retry calls try until it succeeds, fails in a way that cannot heal, or ctx ends.
func (c *Client) Retry(ctx context.Context, try func() error) error {
	delay := wait.Backoff{Duration: 50 * time.Millisecond, Factor: 2, Jitter: 0.2, Steps: 6, Cap: 2 * time.Second}.DelayFunc()
	var last error
	defer func() {
		if last != nil {
			c.Trouble(nil)
		}
	}()
	for {
		err := try()
		if err == nil || isFinal(err) || (ctx.Err() == nil && !MayHeal(err)) {
			return err
		}
		if ctx.Err() == nil {
			// A conflict is the normal course of a shared object, and the error tells of one that lasts.
			if last = err; !apierrors.IsConflict(err) {
				c.Trouble(err)
			}
		}
		select {
		case <-ctx.Done():
			if last == nil {
				return context.Cause(ctx)
			}
			return fmt.Errorf("%w: %w", context.Cause(ctx), last)
		case <-time.After(delay()):
		}
	}
}

// Fetch is Retry for a call with a result.
func Fetch[T any](ctx context.Context, c *Client, try func() (T, error)) (T, error) {
	var result T
	err := c.Retry(ctx, func() (err error) {
		result, err = try()
		return err
	})
	return result, err
}

// Ask is Fetch for a request that passes admission, and that does not wait for a silent webhook.
func Ask[T any](ctx context.Context, c *Client, try func() (T, error)) (T, error) {
	return Fetch(ctx, c, func() (T, error) {
		result, err := try()
		if webhook.Unanswered(err) != "" {
			return result, NoRetry(err)
		}
		return result, err
	})
}

// isFinal goes by the outermost mark, so that a caller can retry what a callee gave up on.
func isFinal(err error) bool {
	for ; err != nil; err = errors.Unwrap(err) {
		switch err.(type) { //nolint:errorlint // The loop does the unwrapping.
		case Final:
			return true
		case Again:
			return false
		}
	}
	return false
}

// MayHeal reports whether a retry could end differently.
func MayHeal(err error) bool {
	if _, again := errors.AsType[Again](err); again {
		return true
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if untrusted || IsInvalid(err) || IsTooLarge(err) || webhook.DeniedBy(err) != "" || IsConversionFailure(err) {
		return false
	}
	var status apierrors.APIStatus
	if !errors.As(err, &status) {
		return !Mentions(err, "getting credentials")
	}
	code := int(status.Status().Code)
	return code >= http.StatusInternalServerError ||
		slices.Contains([]int{http.StatusUnauthorized, http.StatusRequestTimeout, http.StatusGone, http.StatusTooManyRequests}, code)
}
