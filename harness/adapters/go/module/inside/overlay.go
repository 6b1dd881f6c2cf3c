//go:build overlay

// Package inside is what the adapter can do only through the file that it adds to the runtime.
package inside

import (
	"runtime"
	"unsafe"

	"sweepcheck/heap"
)

const HasOverlay = true

var registersDepth uintptr

// WithRegisters keeps the registers in its frame while serve runs. They are then what a program's
// local variables are: scanned once in a cycle, and written without a barrier.
func WithRegisters(serve func()) {
	var registers heap.Registers
	registersDepth = runtime.SweepcheckDepth(unsafe.Pointer(&registers))
	serve()
	runtime.KeepAlive(&registers)
}

func register(index uint) *heap.Ref {
	return &(*heap.Registers)(runtime.SweepcheckAtDepth(registersDepth))[index]
}

func Register(index uint) heap.Ref            { return *register(index) }
func SetRegister(index uint, object heap.Ref) { heap.StoreRaw(register(index), object) }

func CanStep() bool                    { return runtime.SweepcheckCanStep() }
func Start()                           { runtime.SweepcheckStart() }
func StartFreely()                     { runtime.SweepcheckStartFreely() }
func Wait()                            { runtime.SweepcheckWait() }
func IsMarking() bool                  { return runtime.SweepcheckIsMarking() }
func IsStackScanned() bool             { return runtime.SweepcheckIsStackScanned() }
func MarkGlobals()                     { runtime.SweepcheckMarkGlobals() }
func MarkStack() bool                  { return runtime.SweepcheckMarkStack() }
func Mark(bytes int64) bool            { return runtime.SweepcheckMark(bytes) }
func EndedCycles() *uint32             { return runtime.SweepcheckEndedCycles() }
func AfterSweep(look func())           { runtime.SweepcheckAfterSweep(look) }
func IsAllocated(address uintptr) bool { return runtime.SweepcheckIsAllocated(address) }
func HasFinalizers() bool              { return runtime.SweepcheckHasFinalizers() }
func AllowSignals(allowed bool)        { runtime.SweepcheckAllowSignals(allowed) }
func Clobber()                         { runtime.SweepcheckClobber() }

// Peek reads an element in place. To receive it and send it again would run barriers.
func Peek(channel chan heap.Ref, index int) heap.Ref {
	return *(*heap.Ref)(runtime.SweepcheckPeek(*(*unsafe.Pointer)(unsafe.Pointer(&channel)), uint(index)))
}
