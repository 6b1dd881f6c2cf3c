// Package heap has the types of the objects, and what the two copies of package paths share.
package heap

import (
	"sync/atomic"
	"unsafe"
)

// Header starts every object. It has 16 bytes, since the runtime packs smaller pointer-free
// objects into one block, and frees them together.
type Header struct {
	Stamp uint64
	_     uint64
}

type Ref = *Header

type Registers [64]Ref

// A stamp is the id and a check of it, so that other data does not pass for an object.
func Stamp(id uint32) uint64 { return uint64(^(id*0x9e3779b1))<<32 | uint64(id) }

// ID is 0 for nil, and one that no object has if the memory holds no object.
func ID(object Ref) uint32 {
	if object == nil {
		return 0
	}
	if id := uint32(object.Stamp); object.Stamp == Stamp(id) {
		return id
	}
	return 1<<32 - 1
}

// StoreRaw writes a pointer as an integer, for which the compiler emits no barrier.
func StoreRaw(slot *Ref, value Ref) {
	*(*uintptr)(unsafe.Pointer(slot)) = uintptr(unsafe.Pointer(value))
}

type Slice struct {
	Header
	Items []Ref
}

type Struct struct {
	Header
	A, B, C, D Ref
}

// Large is above 32 KiB, so it gets a span of its own.
type Large struct {
	Header
	A   Ref
	Gap [40 << 10]byte
	B   Ref
}

// Record is too large for registers, so it is moved and zeroed as a block of memory. It has 64
// bytes, so that the marker splits a large array between two round indexes.
type Record struct {
	Before [4]uintptr
	Ref    Ref
	After  [3]uintptr
}

type Records struct {
	Header
	Items []Record
}

type Map struct {
	Header
	Items map[int]Ref
}

type Key struct {
	Slot int
	Ref  Ref
}

type Keys struct {
	Header
	Items map[Key]struct{}
}

type Channel struct {
	Header
	Items chan Ref
}

// Box does not fit in an interface's word, so converting it allocates.
type Box struct {
	Ref     Ref
	Padding uintptr
}

type Interfaces struct {
	Header
	Items []any
}

type Values struct {
	Header
	Items []atomic.Value
}

type Closures struct {
	Header
	Items []func() Ref
}

// Store has the arguments of a path. It is passed by value, since a copy in the heap would be
// written with barriers, which would mark its objects.
type Store struct {
	Holder, Value, Source   Ref
	Size, Slot, From, Count int
}

// Gap lets the program go on from inside a block, and returns the value to store next. It takes the
// holder as an integer, so that only the block's frame keeps it alive.
type Gap func(holder uintptr) Ref

// Block gets a stamp if it allocates its holder, and else the holder. It returns the holder.
type Block func(stamp uint64, holder, value Ref, gap Gap) Ref

// Place keeps an object while wait runs, and returns it.
type Place func(object Ref, wait func()) Ref

// Code is one compilation of package paths.
type Code struct {
	Store      func(name string) func(Store)
	Block      func(name string) Block
	Place      func(name string) Place
	SetGlobal  func(index int, object Ref)
	TakeGlobal func(index int) Ref
	Probe      func(int) int
}

const Globals = 128
