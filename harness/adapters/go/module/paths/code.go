// Package paths has all the code whose barriers and frames are under test. The build compiles one
// copy of it for each tier. It has no generic functions, since the linker would merge their copies.
package paths

import "sweepcheck/heap"

type (
	ref   = heap.Ref
	store = heap.Store
)

func Code() heap.Code {
	return heap.Code{
		Store: findStore, Block: findBlock, Place: findPlace,
		SetGlobal: setGlobal, TakeGlobal: takeGlobal, Probe: probe,
	}
}

func triple(number int) int { return 3 * number }

//go:noinline
func opaque(number int) int { return number }

// The machine code of probe shows how this copy was compiled. The inliner brings in the body of
// triple. The optimizer follows the variable across the call and removes the last statement, whose
// file name is made to stand out.
func probe(number int) int {
	always := true
	number = triple(opaque(number))
	if always {
		return number
	}
//line dead-branch:1
	return opaque(number)
}
