// Package sandbox does work on untrusted input in a process of its own, within a limit of time and memory.
// Neither a template nor kustomize can be interrupted, and a few lines of input make either take all memory.
package sandbox

import (
	"context"
	"errors"
	"math"
	"reflect"
	"time"

	"github.com/fxamacker/cbor/v2"
)

const (
	// maxMemory is for any input. Allow adds to it.
	maxMemory = 320 << 20

	// roleVariable names the work that a process is started for.
	roleVariable = "STAGED_INSTALLER_SANDBOX"
	// exitMemory is the exit code of a process that has passed its limit of memory. Go's runtime uses it too, when it is refused more.
	exitMemory = 2
)

// ErrLimit marks work that has passed a limit. The same input will do so again.
var ErrLimit = errors.New("it passes a limit")

// ErrBusy marks work that had been computing for some time when its context ended.
var ErrBusy = errors.New("it was still running")

// Work names a job with its request and its result. While it runs, it may ask its caller questions.
type Work[Request, Result, Question, Answer any] struct {
	Name string
	// MaxTime holds whatever the command's timeout is.
	MaxTime time.Duration
}

// message is what the process sends: any number of questions, and then the result.
type message[Result, Question any] struct {
	Question *Question
	Result   *Result
}

// decoding keeps whole numbers apart from others, as templates do.
var decoding, _ = cbor.DecOptions{
	MaxNestedLevels: math.MaxUint16, MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32,
	IntDec: cbor.IntDecConvertSignedOrBigInt, DefaultMapType: reflect.TypeFor[map[string]any](), UTF8: cbor.UTF8DecodeInvalid,
}.DecMode()

// Do starts this program again for the work, and returns its result. Answer may be nil if the work asks nothing.
func (w Work[Request, Result, Question, Answer]) Do(
	ctx context.Context, request Request, answer func(Question) (Answer, error),
) (result Result, err error) {
	p, err := start(ctx, w.Name, w.MaxTime)
	if err != nil {
		return result, err
	}
	defer p.stop()
	err = p.send.Encode(request)
	for err == nil {
		var received message[Result, Question]
		if err = p.receive(&received); err != nil {
			break
		} else if received.Result != nil {
			return *received.Result, nil
		}
		reply, unanswered := answer(*received.Question)
		if unanswered != nil {
			return result, unanswered
		}
		err = p.send.Encode(reply)
	}
	return result, p.whyEnded(ctx, err)
}
