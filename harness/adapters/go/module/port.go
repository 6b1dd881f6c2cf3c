package main

// #include "bridge.h"
import "C"

import "sweepcheck/benchmarks"

var port struct {
	steps map[string]benchmarks.Step // a process runs one program
	found []benchmarks.Step
}

// goFindStep returns a number for the step, or 0 if there is none.
//
//export goFindStep
func goFindStep(program, name *C.go_text) C.uintptr_t {
	if port.steps == nil {
		port.steps = benchmarks.Start(C.GoString(program))
	}
	step := port.steps[C.GoString(name)]
	if step == nil {
		return 0
	}
	port.found = append(port.found, step)
	return C.uintptr_t(len(port.found))
}

//export goTakeStep
func goTakeStep(step C.uintptr_t, first, second uint32) uint32 {
	return port.found[step-1](first, second)
}
