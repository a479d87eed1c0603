package heap

import (
	"syscall"
	"unsafe"

	"github.com/cfnx/cfnx/internal/heap/stack"
)

const (
	hugePage = 2 << 20
	// hugeHeap is how much of the heap gets huge pages. Nearly every run ends below that.
	hugeHeap = 16 << 20
)

// This asks Linux to back the start of the heap with huge pages. Otherwise up to a quarter of a run goes to the first
// use of each small page. It is only advice: if it has no effect, nothing else changes.
func init() {
	done := make(chan struct{})
	go func() {
		adviseHugePages()
		go func() {
			// The huge page that is partly in use stays small. This stack takes up the rest of it for good.
			stack.Grow[[hugePage * 3 / 4]byte](nil)
			dropSmallPages()
			close(done)
			select {}
		}()
	}()
	<-done
	dropSmallPages()
}

// adviseHugePages must run in a goroutine of its own. The advice holds only for memory that is mapped already, and Go
// maps its heap as it needs it. A goroutine's stack comes from the heap, and returns to it when the goroutine ends.
// So a large stack maps the memory without using it.
func adviseHugePages() {
	stack.Grow[[hugeHeap * 3 / 4]byte](nil) // Go rounds the size up to a power of two
	var onStack byte
	page := uintptr(syscall.Getpagesize())
	end := uintptr(unsafe.Pointer(&onStack)) / page * page
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, end-hugeHeap+page, hugeHeap, syscall.MADV_HUGEPAGE)
}

// dropped keeps the compiler from removing an allocation that is never used.
var dropped *[40 << 10]byte

// dropSmallPages uses up the 512 KB that Go has set aside for this processor, without touching them.
func dropSmallPages() {
	for range 512 << 10 / len(dropped) {
		dropped = new([len(dropped)]byte)
	}
}
