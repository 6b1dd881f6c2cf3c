package main

// #include "bridge.h"
import "C"

import (
	"sync/atomic"
	"unsafe"

	"sweepcheck/heap"
	"sweepcheck/inside"
)

type shape struct {
	name string
	make func(size, payloadBytes int) heap.Ref
	load func(holder unsafe.Pointer, slot int) heap.Ref
}

// The names are those of offer.c.
var shapes = []shape{
	{"slice",
		func(size, _ int) heap.Ref { return &(&heap.Slice{Items: make([]heap.Ref, size)}).Header },
		func(holder unsafe.Pointer, slot int) heap.Ref { return (*heap.Slice)(holder).Items[slot] }},
	{"struct",
		func(_, _ int) heap.Ref { return &new(heap.Struct).Header },
		func(holder unsafe.Pointer, slot int) heap.Ref {
			h := (*heap.Struct)(holder)
			return [...]heap.Ref{h.A, h.B, h.C, h.D}[slot]
		}},
	{"large-struct",
		func(_, _ int) heap.Ref { return &new(heap.Large).Header },
		func(holder unsafe.Pointer, slot int) heap.Ref {
			h := (*heap.Large)(holder)
			return [...]heap.Ref{h.A, h.B}[slot]
		}},
	{"records",
		func(size, _ int) heap.Ref { return &(&heap.Records{Items: make([]heap.Record, size)}).Header },
		func(holder unsafe.Pointer, slot int) heap.Ref { return (*heap.Records)(holder).Items[slot].Ref }},
	{"map",
		func(_, _ int) heap.Ref { return &(&heap.Map{Items: map[int]heap.Ref{}}).Header },
		func(holder unsafe.Pointer, slot int) heap.Ref { return (*heap.Map)(holder).Items[slot] }},
	{"map-keys",
		func(_, _ int) heap.Ref { return &(&heap.Keys{Items: map[heap.Key]struct{}{}}).Header },
		loadKey},
	{"channel", newChannel,
		func(holder unsafe.Pointer, slot int) heap.Ref {
			return inside.Peek((*heap.Channel)(holder).Items, slot)
		}},
	{"interfaces",
		func(size, _ int) heap.Ref { return &(&heap.Interfaces{Items: make([]any, size)}).Header },
		func(holder unsafe.Pointer, slot int) heap.Ref {
			return unwrap((*heap.Interfaces)(holder).Items[slot])
		}},
	{"atomic-values",
		func(size, _ int) heap.Ref { return &(&heap.Values{Items: make([]atomic.Value, size)}).Header },
		func(holder unsafe.Pointer, slot int) heap.Ref {
			return unwrap((*heap.Values)(holder).Items[slot].Load())
		}},
	{"closures",
		func(size, _ int) heap.Ref {
			return &(&heap.Closures{Items: make([]func() heap.Ref, size)}).Header
		},
		func(holder unsafe.Pointer, slot int) heap.Ref {
			if closure := (*heap.Closures)(holder).Items[slot]; closure != nil {
				return closure()
			}
			return nil
		}},
	{"weak-pointers",
		func(size, _ int) heap.Ref { return heap.NewWeak(size) },
		func(holder unsafe.Pointer, slot int) heap.Ref { return heap.LoadWeak(heap.Ref(holder), slot) }},
	{"bytes", newBytes, nil},
	{"goroutine", func(_, _ int) heap.Ref { return &new(goroutine).Header }, nil},
}

func newChannel(size, _ int) heap.Ref {
	items := make(chan heap.Ref, C.GO_CHANNEL_CAPACITY)
	for len(items) < size {
		items <- nil
	}
	return &(&heap.Channel{Items: items}).Header
}

func newBytes(_, payloadBytes int) heap.Ref {
	return heap.Ref(unsafe.Pointer(&make([]byte, C.GO_HEADER_BYTES+payloadBytes)[0]))
}

func loadKey(holder unsafe.Pointer, slot int) heap.Ref {
	for key := range (*heap.Keys)(holder).Items {
		if key.Slot == slot {
			return key.Ref
		}
	}
	return nil
}

func unwrap(item any) heap.Ref {
	switch item := item.(type) {
	case nil:
		return nil
	case heap.Box:
		return item.Ref
	default:
		return item.(heap.Ref)
	}
}

var offeredShapes []*shape

//export goOfferShape
func goOfferShape(name *C.go_text) {
	for i := range shapes {
		if shapes[i].name == C.GoString(name) {
			offeredShapes = append(offeredShapes, &shapes[i])
			return
		}
	}
	panic("no shape is called " + C.GoString(name))
}

//export goAllocate
func goAllocate(allocation *C.go_allocation) C.uintptr_t {
	object := offeredShapes[allocation.shape].make(int(allocation.elements), int(allocation.payload_bytes))
	object.Stamp = heap.Stamp(uint32(allocation.id))
	setRegister(allocation.to, object)
	return address(object)
}

//export goLoad
func goLoad(load *C.go_load) C.sc_id {
	object := register(load.holder)
	if load.slot != C.SC_SELF {
		object = offeredShapes[load.shape].load(unsafe.Pointer(object), int(load.slot))
	}
	setRegister(load.to, object)
	return C.sc_id(heap.ID(object))
}
