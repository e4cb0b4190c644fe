package sandbox

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"
)

var work = Work[string, map[string]any, int, map[string]any]{Name: "test", MaxTime: time.Minute}

func init() {
	work.Serve(func(request string, ask func(int) map[string]any) map[string]any {
		text := "x"
		for request == "double" {
			text += text
		}
		for request == "loop" {
			text = strings.ToUpper(text)
		}
		switch request {
		case "grab":
			text = strings.Repeat(text, 3<<30)
		case "panic":
			panic(text)
		}
		return ask(len(text))
	})
}

func TestValuesKeepTheirTypes(t *testing.T) {
	want := map[string]any{"int": int64(1), "float": 1.0, "null": nil, "list": []any{nil, "\xff"}, "map": map[string]any{}}
	got, err := work.Do(t.Context(), "", func(int) (map[string]any, error) { return want, nil })
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, %v", got, err)
	}
}

func TestWorkIsStoppedAtItsLimits(t *testing.T) {
	for request, want := range map[string]string{"double": "MiB of memory", "grab": "MiB of memory", "loop": "more than 200ms", "panic": "without a result"} {
		limited := work
		if request == "loop" {
			limited.MaxTime = 200 * time.Millisecond
		}
		_, err := limited.Do(t.Context(), request, func(int) (map[string]any, error) { return nil, errors.New("it was not stopped") })
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, ErrLimit) != (request != "panic") {
			t.Errorf("%s: got %v, want %q", request, err, want)
		}
	}
}

func TestWorkEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := work.Do(ctx, "loop", nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
