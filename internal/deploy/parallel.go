package deploy

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cfnx/cfnx/internal/heap/stack"
)

// Progress says how to show a long run. The zero Progress shows nothing.
type Progress struct {
	// To is a terminal.
	To io.Writer
	// Label is what is being done, as in "validating".
	Label string
}

// progressInterval is also how long a run must take before it shows any progress.
const progressInterval = 250 * time.Millisecond

// Map returns work's result for each item, in order, using every processor. If ctx ends, the
// remaining results are zero. A panic in work is raised again in the caller.
func Map[T, R any](ctx context.Context, items []T, progress Progress, work func(T) R) []R {
	results := make([]R, len(items))
	if len(items) == 1 {
		results[0] = work(items[0])
		return results
	}
	var next, done atomic.Int64
	var crash atomic.Value
	var workers sync.WaitGroup
	worker := func() {
		defer func() {
			if cause := recover(); cause != nil {
				crash.Store(fmt.Sprintf("%v\n%s", cause, debug.Stack()))
			}
		}()
		for i := int(next.Add(1)) - 1; i < len(items) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			results[i] = work(items[i])
			done.Add(1)
		}
	}
	stop := progress.show(&done, len(items))
	for range min(len(items), runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(func() {
			stack.Grow[stack.Usual](nil)
			worker()
		})
	}
	worker() // the caller works too, since it is running already and its stack has grown
	workers.Wait()
	stop()
	if cause := crash.Load(); cause != nil {
		panic(cause)
	}
	return results
}

// show keeps one line up to date until stop is called, which erases it.
func (p Progress) show(done *atomic.Int64, total int) (stop func()) {
	if p.To == nil {
		return func() {}
	}
	const eraseLine = "\r\x1b[K"
	stopped := make(chan struct{})
	var painter sync.WaitGroup
	painter.Go(func() {
		ticks := time.Tick(progressInterval)
		for erase := ""; ; erase = eraseLine {
			select {
			case <-ticks:
				fmt.Fprintf(p.To, "%s%s %d of %d", eraseLine, p.Label, done.Load(), total)
			case <-stopped:
				fmt.Fprint(p.To, erase)
				return
			}
		}
	})
	return func() {
		close(stopped)
		painter.Wait()
	}
}

// Both does two things at the same time.
func Both(ctx context.Context, first, second func()) {
	Map(ctx, []func(){first, second}, Progress{}, func(work func()) bool {
		work()
		return true
	})
}
