package sandbox

import (
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/fxamacker/cbor/v2"
)

// Serve does the work and exits, if this process was started for it. Any other process goes on.
// Call it from an init function, so that every program with the package can do the work, a test's too.
func (w Work[Request, Result, Question, Answer]) Serve(do func(request Request, ask func(Question) Answer) Result) {
	if os.Getenv(roleVariable) != w.Name {
		return
	}
	// A terminal's signals reach this process too. They are its caller's to act on.
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	send, from := cbor.NewEncoder(os.Stdout), decoding.NewDecoder(os.Stdin)
	os.Stdout = os.Stderr
	var request Request
	must(from.Decode(&request))
	answers := make(chan Answer)
	go func() {
		// The end of the input means that the caller is gone, however busy the work is.
		for {
			var answer Answer
			before := from.NumBytesRead()
			must(from.Decode(&answer))
			Allow(16 * (from.NumBytesRead() - before))
			answers <- answer
		}
	}()
	// The watch needs a thread while the work copies memory. Few collections are needed below the limit.
	runtime.GOMAXPROCS(max(2, runtime.GOMAXPROCS(0)))
	debug.SetGCPercent(400)
	Allow(maxMemory)
	go watchMemory()
	// The exit is deferred, since a panic would have the exit code of a lack of memory. The caller goes by the result alone.
	defer os.Exit(1)
	result := do(request, func(question Question) Answer {
		must(send.Encode(message[Result, Question]{Question: &question}))
		return <-answers
	})
	must(send.Encode(message[Result, Question]{Result: &result}))
}

func must(err error) {
	if err != nil {
		os.Exit(1)
	}
}

var allowed atomic.Int64

// Allow raises the limit of memory, for input that is large in itself. Only the work may call it.
func Allow(bytes int) {
	limit := allowed.Add(int64(bytes))
	limitHard(limit)
	// Garbage is collected well before it could count.
	debug.SetMemoryLimit(limit * 2 / 3)
}

func watchMemory() {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	for range time.Tick(2 * time.Millisecond) {
		metrics.Read(samples)
		if int64(samples[0].Value.Uint64()+samples[1].Value.Uint64()) > allowed.Load() {
			os.Exit(exitMemory)
		}
	}
}
