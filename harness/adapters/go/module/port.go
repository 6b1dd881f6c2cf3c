package main

// #include "bridge.h"
import "C"

import "sweepcheck/benchmarks"

var port struct {
	steps map[string]benchmarks.Step // a process runs one program
	found []benchmarks.Step
}

// A goroutine that C has called is tied to its thread, so each wait for the collector would cost a
// change of threads, which a user's goroutine does not pay.
func onFreeGoroutine(step benchmarks.Step) benchmarks.Step {
	answers := make(chan uint32)
	return func(first, second uint32) uint32 {
		go func() { answers <- step(first, second) }()
		return <-answers
	}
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
	if C.GoString(program) != "Barriers" { // whose steps are shorter than a change of threads
		step = onFreeGoroutine(step)
	}
	port.found = append(port.found, step)
	return C.uintptr_t(len(port.found))
}

//export goTakeStep
func goTakeStep(step C.uintptr_t, first, second uint32) uint32 {
	return port.found[step-1](first, second)
}
