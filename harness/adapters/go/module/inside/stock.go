//go:build !overlay

package inside

import "sweepcheck/heap"

const HasOverlay = false

// The barrier of a global hides nothing here, since no cycle is stepped.
var registers heap.Registers

func WithRegisters(serve func())              { serve() }
func Register(index uint) heap.Ref            { return registers[index] }
func SetRegister(index uint, object heap.Ref) { registers[index] = object }

func CanStep() bool        { return false }
func IsStackScanned() bool { return false }
func EndedCycles() *uint32 { return nil }
func AllowSignals(bool)    {}

// The adapter declares nothing that needs the rest.
const missing = "built without the overlay"

func Start()                           { panic(missing) }
func StartFreely()                     { panic(missing) }
func Wait()                            { panic(missing) }
func IsMarking() bool                  { panic(missing) }
func MarkGlobals()                     { panic(missing) }
func MarkStack() bool                  { panic(missing) }
func Mark(int64) bool                  { panic(missing) }
func AfterSweep(func())                { panic(missing) }
func IsAllocated(uintptr) bool         { panic(missing) }
func HasFinalizers() bool              { panic(missing) }
func Clobber()                         { panic(missing) }
func Peek(chan heap.Ref, int) heap.Ref { panic(missing) }
