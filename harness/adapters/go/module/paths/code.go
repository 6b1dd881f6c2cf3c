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

// The machine code of probe shows how this copy was compiled. An inliner brings in the body of
// triple, and an optimizer removes the branch, whose line is made to stand out.
func probe(number int) int {
	never := false
	if never {
		number = /*line dead-branch:1:1*/ probe(number) /*line code.go:23:1*/
	}
	return triple(number)
}

func triple(number int) int { return 3 * number }
