package main

// #include "bridge.h"
import "C"

import (
	"strings"
	"unsafe"

	"sweepcheck/heap"
	"sweepcheck/inside"
)

// A goroutine keeps each hold in a frame of its own. The harness's operations cannot run on it,
// since they must all come from one thread, so it only takes orders. Objects come and go by
// unbuffered channels, which copy them from one stack straight to another.
type goroutine struct {
	heap.Header
	orders   chan order
	released chan parcel
	done     chan struct{} // the order has been carried out, and left no copy behind
	holds    []hold
}

// An order without a place ends the latest hold, or the goroutine if it has none.
type order struct {
	place  heap.Place
	parcel parcel
}

// A channel's barrier marks what it carries, which only an object from an unscanned stack needs.
// Any other travels as an integer, as if the receiver had loaded it from the heap by itself. The
// marker stands still meanwhile.
type parcel struct {
	object  heap.Ref
	address uintptr
}

func pack(object heap.Ref) parcel {
	if inside.IsStackScanned() {
		return parcel{address: uintptr(unsafe.Pointer(object))}
	}
	return parcel{object: object}
}

func (p parcel) unpack() heap.Ref {
	if p.address != 0 {
		return *(*heap.Ref)(unsafe.Pointer(&p.address))
	}
	return p.object
}

type hold struct {
	code   *heap.Code
	global int // or inFrame
}

const inFrame = -1

type place struct {
	code     *heap.Code
	frame    heap.Place
	isGlobal bool
}

var stacks struct {
	places      []place
	started     map[*goroutine]struct{}
	running     []*goroutine // the first has the main stack's holds
	freeGlobals []int
	usedGlobals int
}

//export goOfferPlace
func goOfferPlace(text *C.go_text) {
	name, _, isUnoptimized := strings.Cut(C.GoString(text), ".unoptimized")
	offered := place{code: &tiers[C.GO_OPTIMIZED], isGlobal: name == "global"}
	if isUnoptimized {
		offered.code = &tiers[C.GO_UNOPTIMIZED]
	}
	if offered.isGlobal {
		name = "frame" // for when all the globals are taken
	}
	if offered.frame = offered.code.Place(name); offered.frame == nil {
		panic("no place is called " + name)
	}
	stacks.places = append(stacks.places, offered)
}

func (g *goroutine) obey() {
	for {
		g.done <- struct{}{}
		next := <-g.orders
		if next.place == nil {
			return
		}
		g.released <- pack(next.place(next.parcel.unpack(), g.obey))
	}
}

func (g *goroutine) start() {
	g.orders, g.released, g.done = make(chan order), make(chan parcel), make(chan struct{}, 1)
	if stacks.started == nil {
		stacks.started = map[*goroutine]struct{}{}
	}
	stacks.started[g] = struct{}{}
	go func(done chan struct{}) {
		g.obey()
		done <- struct{}{}
	}(g.done)
	<-g.done
}

func (g *goroutine) finish() {
	for len(g.holds) > 0 {
		g.release()
	}
	g.orders <- order{}
	<-g.done
	delete(stacks.started, g)
}

func current() *goroutine {
	if len(stacks.running) == 0 {
		stacks.running = append(stacks.running, new(goroutine))
		stacks.running[0].start()
	}
	return stacks.running[len(stacks.running)-1]
}

func freeGlobal() int {
	if last := len(stacks.freeGlobals) - 1; last >= 0 {
		index := stacks.freeGlobals[last]
		stacks.freeGlobals = stacks.freeGlobals[:last]
		return index
	}
	if stacks.usedGlobals == heap.Globals {
		return inFrame
	}
	stacks.usedGlobals++
	return stacks.usedGlobals - 1
}

//export goHold
func goHold(from, index C.uint) {
	g, place := current(), stacks.places[index]
	held := hold{place.code, inFrame}
	if place.isGlobal {
		held.global = freeGlobal()
	}
	g.holds = append(g.holds, held)
	if held.global != inFrame {
		place.code.SetGlobal(held.global, takeRegister(from))
		return
	}
	g.orders <- order{place.frame, pack(takeRegister(from))}
	<-g.done
}

func (g *goroutine) release() heap.Ref {
	held := g.holds[len(g.holds)-1]
	g.holds = g.holds[:len(g.holds)-1]
	if held.global != inFrame {
		stacks.freeGlobals = append(stacks.freeGlobals, held.global)
		return held.code.TakeGlobal(held.global)
	}
	g.orders <- order{}
	object := (<-g.released).unpack()
	<-g.done
	return object
}

//export goRelease
func goRelease(to C.uint) { setRegister(to, current().release()) }

//export goEnter
func goEnter(index C.uint) {
	current()
	g := (*goroutine)(unsafe.Pointer(register(index)))
	if g.orders == nil {
		g.start()
	}
	stacks.running = append(stacks.running, g)
}

//export goLeave
func goLeave(isFinished C.bool) {
	g, last := current(), len(stacks.running)-1
	stacks.running[last] = nil
	stacks.running = stacks.running[:last]
	if isFinished {
		g.finish()
	}
}

//export goReset
func goReset() {
	for g := range stacks.started {
		if g != stacks.running[0] {
			g.finish()
		}
	}
}
