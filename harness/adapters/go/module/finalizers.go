package main

// #include "bridge.h"
import "C"

import (
	"runtime"
	"sync"

	"sweepcheck/heap"
	"sweepcheck/inside"
)

// The runtime's goroutine runs finalizers whenever it likes. Each waits at the gate, which is open
// only inside goRunFinalizers, so queued ones stay queued across collections.
var finalizers struct {
	gate    sync.Mutex
	ran     []C.sc_id
	revived []heap.Ref
}

func init() { finalizers.gate.Lock() }

//export goAddFinalizer
func goAddFinalizer(index C.uint, id C.sc_id, revives C.bool) {
	runtime.SetFinalizer(register(index), func(object heap.Ref) {
		finalizers.gate.Lock()
		defer finalizers.gate.Unlock()
		finalizers.ran = append(finalizers.ran, id)
		if revives {
			finalizers.revived = append(finalizers.revived, object)
		}
	})
}

//export goRunFinalizers
func goRunFinalizers() {
	finalizers.gate.Unlock()
	for inside.HasFinalizers() {
		runtime.Gosched()
	}
	finalizers.gate.Lock()
	for _, id := range finalizers.ran {
		C.sc_finalized(id)
	}
	finalizers.ran = finalizers.ran[:0]
}

//export goTakeRevived
func goTakeRevived(to C.uint) C.sc_id {
	if len(finalizers.revived) == 0 {
		return 0
	}
	object := finalizers.revived[0]
	finalizers.revived[0] = nil
	finalizers.revived = finalizers.revived[1:]
	setRegister(to, object)
	return C.sc_id(heap.ID(object))
}
