package main

// #include "bridge.h"
import "C"

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"unsafe"

	"sweepcheck/heap"
	"sweepcheck/inside"
)

// How far the stepped cycle has come.
const (
	idle = iota
	started
	marking
	sweeping
)

var collector struct {
	stage       int
	isAutomatic bool
	isByAssists bool // a major's marking is done by this goroutine, and not by the mark workers
	percent     int
	memoryLimit int64
}

// goTune leaves automatic collection off. What the environment sets wins.
//
//export goTune
func goTune(tuning C.struct_go_tuning) {
	collector.percent, collector.memoryLimit = debug.SetGCPercent(-1), debug.SetMemoryLimit(-1)
	if tuning.percent != 0 && os.Getenv("GOGC") == "" {
		collector.percent = int(tuning.percent)
	}
	if tuning.processors != 0 && os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(int(tuning.processors))
	}
	if tuning.clobbers {
		inside.Clobber()
	}
	collector.isByAssists = bool(tuning.is_by_assists) && inside.CanStep()
	goSetAutomatic(false)
}

//export goSetAutomatic
func goSetAutomatic(on C.bool) {
	finishMarking() // the runtime changes its triggers only between cycles
	collector.isAutomatic = bool(on)
	inside.AllowSignals(bool(on))
	if on {
		debug.SetMemoryLimit(collector.memoryLimit)
		debug.SetGCPercent(collector.percent)
	} else {
		debug.SetMemoryLimit(math.MaxInt64)
		debug.SetGCPercent(-1) // which waits for a cycle that is on
	}
}

func finishMarking() {
	if collector.stage == started || collector.stage == marking {
		for !inside.Mark(1 << 40) {
		}
	}
	collector.stage = idle
}

//export goMajor
func goMajor() {
	finishMarking()
	if collector.isByAssists && !collector.isAutomatic {
		inside.Start()
		collector.stage = started
		finishMarking()
	} else {
		runtime.GC()
	}
}

// The runtime's triggers need its workers, so a cycle that starts here then runs beside the program.
func stepFreely() C.enum_sc_collection {
	if !inside.IsMarking() {
		inside.StartFreely()
		return C.SC_RAN_MARKING
	}
	inside.Wait()
	return C.SC_RAN_CYCLE_END
}

// The sweep that ends a cycle is goFindDead's.
//
//export goStep
func goStep() C.enum_sc_collection {
	if collector.isAutomatic {
		return stepFreely()
	}
	switch collector.stage {
	case idle:
		inside.Start()
		collector.stage = started
	case started:
		inside.MarkGlobals()
		collector.stage = marking
	case marking:
		if !inside.MarkStack() && inside.Mark(1) {
			collector.stage = sweeping
			return C.SC_RAN_SWEEPING
		}
	case sweeping:
		collector.stage = idle
		return C.SC_RAN_CYCLE_END
	}
	return C.SC_RAN_MARKING
}

// goFindDead finishes the sweep, and zeroes the address of each object that has been freed. The
// memory may have been used again since, but then it has lost the object's stamp.
//
//export goFindDead
func goFindDead(first *C.struct_go_watch, count C.size_t) {
	watches := unsafe.Slice(first, count)
	inside.AfterSweep(func() {
		for i := range watches {
			watch := &watches[i]
			if !inside.IsAllocated(uintptr(watch.address)) ||
				(*(*heap.Ref)(unsafe.Pointer(&watch.address))).Stamp != heap.Stamp(uint32(watch.id)) {
				watch.address = 0
			}
		}
	})
}
