package kernel

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// mapZeros maps n floats outside the Go heap. It returns nil if the mapping fails.
func (a *Arena) mapZeros(n int) []float32 {
	mapping, err := unix.Mmap(-1, 0, 4*n, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil
	}
	runtime.AddCleanup(a, func(mapping []byte) { _ = unix.Munmap(mapping) }, mapping)
	return unsafe.Slice((*float32)(unsafe.Pointer(&mapping[0])), n)
}

// mapHuge maps n floats on huge pages where the kernel has them, which spares a TLB miss on nearly
// every row. It returns nil if the mapping fails.
func (a *Arena) mapHuge(n int) []float32 {
	block := a.mapZeros(n + hugePage)
	if block == nil {
		return nil
	}
	block = align(block, hugePage)[:n]
	// Advice only, and only for whole huge pages, so that the tail wastes nothing.
	_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&block[0])), 4*(n-n%hugePage)), unix.MADV_HUGEPAGE)
	// Take the page faults now, not in the first steps.
	for i := 0; i < n; i += 1024 {
		block[i] = 0
	}
	return block
}
