package main

// #include "bridge.h"
import "C"

import (
	"reflect"
	"runtime"
	"strings"

	"sweepcheck/heap"
	optimized "sweepcheck/optimized"
	unoptimized "sweepcheck/unoptimized"
)

var tiers = [C.GO_TIERS]heap.Code{
	C.GO_OPTIMIZED:   optimized.Code(),
	C.GO_UNOPTIMIZED: unoptimized.Code(),
}

func entry(function any) uintptr { return reflect.ValueOf(function).Pointer() }

// The copies differ in their folders, which the binary records for each function.
func folderOf(pc uintptr) string {
	file, _ := runtime.FuncForPC(pc).FileLine(pc)
	return file[:strings.LastIndexByte(file, '/')+1]
}

// Reads from the binary's own tables how a probe was compiled: see paths/code.go.
func tierOfProbe(start uintptr) C.int {
	name := runtime.FuncForPC(start).Name()
	hasInlined, hasDeadBranch := false, false
	for pc := start; ; pc++ {
		function := runtime.FuncForPC(pc)
		if function == nil || function.Entry() != start {
			break
		}
		file, _ := function.FileLine(pc)
		hasInlined = hasInlined || function.Name() != name
		hasDeadBranch = hasDeadBranch || strings.HasSuffix(file, "dead-branch")
	}
	switch {
	case hasInlined && !hasDeadBranch:
		return C.GO_OPTIMIZED
	case !hasInlined && hasDeadBranch:
		return C.GO_UNOPTIMIZED
	}
	return C.GO_NO_TIER
}

// A package is compiled in one way, so a function has the tier of the probe beside it.
func tierOf(function any) C.int {
	for _, code := range tiers {
		if probe := entry(code.Probe); folderOf(probe) == folderOf(entry(function)) {
			return tierOfProbe(probe)
		}
	}
	return C.GO_NO_TIER
}

// A function, and the tier that its machine code shows. Go never replaces code, so one look is
// enough.
type compiled[Function any] struct {
	run      Function
	tier     C.int
	isProved bool
}

func (c *compiled[Function]) prove() C.int {
	if !c.isProved {
		c.tier, c.isProved = tierOf(c.run), true
	}
	return c.tier
}

func inEachTier[Function any](name *C.go_text, find func(heap.Code) func(string) Function) (all [C.GO_TIERS]compiled[Function]) {
	for tier, code := range tiers {
		if all[tier].run = find(code)(C.GoString(name)); entry(all[tier].run) == 0 {
			panic("there is no code for " + C.GoString(name))
		}
	}
	return all
}

var (
	stores [][C.GO_TIERS]compiled[func(heap.Store)]
	blocks [][C.GO_TIERS]compiled[heap.Block]
)

//export goOfferPath
func goOfferPath(name *C.go_text) {
	stores = append(stores, inEachTier(name, func(code heap.Code) func(string) func(heap.Store) { return code.Store }))
}

//export goOfferBlock
func goOfferBlock(name *C.go_text) {
	blocks = append(blocks, inEachTier(name, func(code heap.Code) func(string) heap.Block { return code.Block }))
}

// goStore returns the tier that ran.
//
//export goStore
func goStore(store *C.go_store) C.int {
	path := &stores[store.path][store.tier]
	path.run(heap.Store{
		Holder: register(store.holder), Value: register(store.value), Source: register(store.source),
		Size: int(store.size), Slot: int(store.slot), From: int(store.from), Count: int(store.count),
	})
	return path.prove()
}

//export goTierOfBlock
func goTierOfBlock(call *C.go_block_call) C.int { return blocks[call.block][call.tier].prove() }

func gap(holder uintptr) heap.Ref { return register(C.go_gap(C.uintptr_t(holder))) }

// goRunBlock returns the holder's address.
//
//export goRunBlock
func goRunBlock(call *C.go_block_call, takes C.bool) C.uintptr_t {
	var holder heap.Ref
	value := register(call.value)
	if takes {
		holder = takeRegister(call.holder.to)
	}
	holder = blocks[call.block][call.tier].run(heap.Stamp(uint32(call.holder.id)), holder, value, gap)
	setRegister(call.holder.to, holder)
	return address(holder)
}
