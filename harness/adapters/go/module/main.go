// The Go half of the adapter, which is built as a C archive. The C half calls goStart once, and
// makes every other call from inside it, so they all run on one goroutine.
package main

// #cgo LDFLAGS: -Wl,--unresolved-symbols=ignore-all
// #include "bridge.h"
import "C"

import (
	"runtime"
	"unsafe"

	"sweepcheck/heap"
	"sweepcheck/inside"
)

func main() {}

//export goStart
func goStart() {
	build := C.struct_go_build{
		version:      C.CString(runtime.Version()),
		has_overlay:  inside.HasOverlay,
		has_weak:     heap.HasWeak,
		can_step:     C.bool(inside.CanStep()),
		ended_cycles: C.uintptr_t(uintptr(unsafe.Pointer(inside.EndedCycles()))),
	}
	inside.WithRegisters(func() { C.go_serve(build) })
}

func register(index C.uint) heap.Ref { return inside.Register(uint(index)) }

func setRegister(index C.uint, object heap.Ref) { inside.SetRegister(uint(index), object) }

func takeRegister(index C.uint) heap.Ref {
	object := register(index)
	setRegister(index, nil)
	return object
}

func address(object heap.Ref) C.uintptr_t { return C.uintptr_t(uintptr(unsafe.Pointer(object))) }

//export goDrop
func goDrop(index C.uint) { setRegister(index, nil) }

//export goAddress
func goAddress(index C.uint) C.uintptr_t { return address(register(index)) }
