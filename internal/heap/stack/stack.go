// Package stack makes room on a goroutine's stack ahead of time.
package stack

// Usual is enough for the evaluator. Without it, Go would double the stack several times, and adjust every frame of
// a deep recursion each time.
type Usual [48 << 10]byte

// Grow makes the stack large enough for a value, and writes nothing to it. Call it with nil.
//
//go:noinline
func Grow[Room any](never func() Room) {
	if never != nil {
		never()
	}
}
