package paths

import (
	"unsafe"

	"sweepcheck/heap"
)

func findBlock(name string) heap.Block {
	for _, block := range blocks {
		if block.name == name {
			return block.run
		}
	}
	return nil
}

// The names are those of offer.c, which lists each one's steps.
var blocks = []struct {
	name string
	run  heap.Block
}{
	{"new-store", func(stamp uint64, _, value ref, _ heap.Gap) ref {
		h := new(heap.Struct)
		h.A = value
		h.Stamp = stamp
		return &h.Header
	}},
	{"literal", func(stamp uint64, _, value ref, _ heap.Gap) ref {
		h := &heap.Struct{Header: heap.Header{Stamp: stamp}, B: value, C: value}
		return &h.Header
	}},
	{"new-large-store", func(stamp uint64, _, value ref, _ heap.Gap) ref {
		h := new(heap.Large)
		h.B = value
		h.Stamp = stamp
		return &h.Header
	}},
	{"new-gap-store", func(stamp uint64, _, _ ref, gap heap.Gap) ref {
		h := new(heap.Struct)
		h.Stamp = stamp
		h.A = gap(uintptr(unsafe.Pointer(h)))
		return &h.Header
	}},
	{"same-slot-twice", func(_ uint64, holder, value ref, gap heap.Gap) ref {
		h := fields(holder)
		h.A = value
		h.A = gap(uintptr(unsafe.Pointer(h)))
		return &h.Header
	}},
	{"two-slots", func(_ uint64, holder, value ref, gap heap.Gap) ref {
		h := fields(holder)
		h.A = value
		h.B = gap(uintptr(unsafe.Pointer(h)))
		return &h.Header
	}},
	// The compiler puts neighbouring stores behind one test of whether barriers are on.
	{"merged-stores", func(_ uint64, holder, _ ref, gap heap.Gap) ref {
		h := fields(holder)
		value := gap(uintptr(unsafe.Pointer(h)))
		h.A, h.B, h.D = value, value, value
		return &h.Header
	}},
	{"loop", func(_ uint64, holder, _ ref, gap heap.Gap) ref {
		h := fields(holder)
		for i := 0; i < 3; i++ {
			h.A = gap(uintptr(unsafe.Pointer(h)))
		}
		return &h.Header
	}},
	// Go never deoptimizes. What it does to a frame is to move it, or to unwind to it.
	{"stack-moves", func(stamp uint64, _, _ ref, gap heap.Gap) ref {
		h := new(heap.Struct)
		h.Stamp = stamp
		value := gap(uintptr(unsafe.Pointer(h)))
		growStack()
		h.A = value
		return &h.Header
	}},
	{"recovered", func(stamp uint64, _, _ ref, gap heap.Gap) (holder ref) {
		h := new(heap.Struct)
		h.Stamp = stamp
		value := gap(uintptr(unsafe.Pointer(h)))
		defer func() {
			_ = recover()
			h.A = value
			holder = &h.Header
		}()
		panic("unwind")
	}},
	{"last-gap", func(stamp uint64, _, value ref, gap heap.Gap) ref {
		h := new(heap.Struct)
		h.Stamp = stamp
		h.A = value
		gap(uintptr(unsafe.Pointer(h)))
		return &h.Header
	}},
	{"raw-new", func(stamp uint64, _, value ref, _ heap.Gap) ref {
		h := new(heap.Struct)
		heap.StoreRaw(&h.A, value)
		h.Stamp = stamp
		return &h.Header
	}},
	{"raw-take", func(_ uint64, holder, _ ref, gap heap.Gap) ref {
		h := fields(holder)
		value := gap(uintptr(unsafe.Pointer(h)))
		heap.StoreRaw(&h.A, value)
		return &h.Header
	}},
}
