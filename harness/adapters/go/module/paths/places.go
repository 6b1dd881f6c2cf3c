package paths

import (
	"unsafe"

	"sweepcheck/heap"
)

func findPlace(name string) heap.Place {
	switch name {
	case "frame":
		return inFrame
	case "interior":
		return byInteriorPointer
	case "stack-object":
		return inStackObject
	case "deferred":
		return inDeferredCall
	case "moved-frame":
		return inMovedFrame
	}
	return nil
}

func inFrame(object ref, wait func()) ref {
	wait()
	return object
}

func byInteriorPointer(object ref, wait func()) ref {
	const offset = unsafe.Sizeof(heap.Header{}) - 1
	return ref(unsafe.Add(keepInterior(unsafe.Add(unsafe.Pointer(object), offset), wait), -int(offset)))
}

//go:noinline
func keepInterior(interior unsafe.Pointer, wait func()) unsafe.Pointer {
	wait()
	return interior
}

// The frame's map does not cover a variable whose address is taken. The collector finds it by
// following pointers within the stack.
func inStackObject(object ref, wait func()) ref {
	record := heap.Record{Ref: object}
	return keepRecord(&record, wait)
}

//go:noinline
func keepRecord(record *heap.Record, wait func()) ref {
	wait()
	return record.Ref
}

func inDeferredCall(object ref, wait func()) (kept ref) {
	defer func() { kept = object }()
	wait()
	return nil
}

// The stack is copied as it grows, and again by each collection that finds most of it unused.
func inMovedFrame(object ref, wait func()) ref {
	record := heap.Record{Ref: object}
	return keepRecord(&record, func() {
		growStack()
		wait()
	})
}

// Goes deeper until the stack has moved, unless it is large already.
func growStack() {
	var anchor byte
	descend(&anchor, uintptr(unsafe.Pointer(&anchor)), 64)
}

//go:noinline
func descend(anchor *byte, address uintptr, levels int) byte {
	var padding [1024]byte
	if levels > 0 && uintptr(unsafe.Pointer(anchor)) == address {
		padding[levels] = descend(anchor, address, levels-1)
	}
	return padding[address%1024]
}

var globals [heap.Globals]ref

func setGlobal(index int, object ref) { globals[index] = object }

func takeGlobal(index int) ref {
	object := globals[index]
	globals[index] = nil
	return object
}
