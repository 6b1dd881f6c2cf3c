// The build adds this file to package runtime. It changes none of the runtime's code: it only
// calls it, to stop the marker between units of work and to read what the sweeper has freed.

package runtime

import "unsafe"

// These counters are plain integers in some versions, and wrapped ones in others.
func sweepcheckCycles() uint32    { return *(*uint32)(unsafe.Pointer(&work.cycles)) }
func sweepcheckNextRoot() *uint32 { return (*uint32)(unsafe.Pointer(&work.markrootNext)) }
func sweepcheckRootJobs() *uint32 { return (*uint32)(unsafe.Pointer(&work.markrootJobs)) }
func sweepcheckCredit() *int64    { return (*int64)(unsafe.Pointer(&gcController.bgScanCredit)) }

// The mark workers that are out of their pool, where the scheduler cannot find them.
var sweepcheckWorkers []*lfnode

// SweepcheckStart starts a cycle that only the SweepcheckMark functions advance. Automatic collection is off.
func SweepcheckStart() {
	gcBgMarkStartWorkers()
	for len(sweepcheckWorkers) < int(gcBgMarkWorkerCount) {
		if worker := gcBgMarkWorkerPool.pop(); worker != nil {
			sweepcheckWorkers = append(sweepcheckWorkers, (*lfnode)(worker))
		} else {
			Gosched()
		}
	}
	SweepcheckStartFreely()
	// An allocation that finds credit takes it, and does no marking itself.
	*sweepcheckCredit() = 1 << 60
}

// SweepcheckStartFreely starts a cycle that the mark workers carry on with.
func SweepcheckStartFreely() {
	gcStart(gcTrigger{kind: gcTriggerCycle, n: sweepcheckCycles() + 1})
}

// SweepcheckWait waits until the mark workers have ended their cycle's marking.
func SweepcheckWait() { gcWaitOnMark(sweepcheckCycles()) }

func SweepcheckIsMarking() bool { return gcphase != _GCoff }

// SweepcheckIsStackScanned reports whether a cycle of SweepcheckStart's is on, and has scanned the
// running goroutine's stack.
func SweepcheckIsStackScanned() bool { return len(sweepcheckWorkers) > 0 && getg().gcscandone }

// SweepcheckCanStep is false if GODEBUG has made marking stop the world.
func SweepcheckCanStep() bool { return debug.gcstoptheworld == 0 }

// SweepcheckEndedCycles is where the runtime counts the cycles whose marking has ended.
func SweepcheckEndedCycles() *uint32 { return &memstats.numgc }

// Marks as an allocating goroutine would, and reports whether that left no work.
func sweepcheckAssist(bytes int64) bool {
	gp := getg()
	// The limiter stops assists when the collector has most of the processor, as it has here.
	gcCPULimiter.enabled.Store(false)
	isDone := false
	systemstack(func() {
		gcAssistAlloc1(gp, bytes)
		// An assist signals completion without a look at its own processor's queue.
		isDone = gp.param != nil && gp.m.p.ptr().gcw.empty()
	})
	gp.gcAssistBytes, gp.param = 0, nil
	return isDone
}

// SweepcheckMarkGlobals marks all that the roots other than stacks reach. Nearly all of it is the
// runtime's own, which is not worth a step for each object.
func SweepcheckMarkGlobals() {
	jobs := *sweepcheckRootJobs()
	*sweepcheckRootJobs() = work.baseStacks
	for !sweepcheckAssist(1 << 40) {
		Gosched()
	}
	*sweepcheckRootJobs() = jobs
}

// SweepcheckMarkStack scans stacks up to the next one of the program's, and reports whether there
// was one. Call it after SweepcheckMarkGlobals. The mark workers too take all roots before the heap.
func SweepcheckMarkStack() bool {
	gp := getg()
	for next := sweepcheckNextRoot(); *next < work.baseEnd; {
		job := *next
		*next++
		systemstack(func() {
			gp.waitreason = waitReasonGCAssistMarking
			casgstatus(gp, _Grunning, _Gwaiting)
			markroot(&gp.m.p.ptr().gcw, job, false)
			casgstatus(gp, _Gwaiting, _Grunning)
		})
		owner := work.stackRoots[job-work.baseStacks]
		if owner == gp || readgstatus(owner) != _Gdead && !isSystemGoroutine(owner, true) {
			return true
		}
	}
	return false
}

// SweepcheckMark scans at least so many bytes, and then stops as soon as it can. It reports whether
// marking has ended.
func SweepcheckMark(bytes int64) bool {
	if !sweepcheckAssist(bytes) {
		return false
	}
	// From the first attempt to end marking until one succeeds, weak.Pointer.Value would block.
	for gcMarkDone(); SweepcheckIsMarking(); gcMarkDone() {
		sweepcheckAssist(1 << 40)
	}
	for _, worker := range sweepcheckWorkers {
		gcBgMarkWorkerPool.push(worker)
	}
	sweepcheckWorkers = sweepcheckWorkers[:0]
	return true
}

// SweepcheckAfterSweep finishes the sweep, and calls look before another can begin.
func SweepcheckAfterSweep(look func()) {
	for {
		for sweepone() != ^uintptr(0) {
		}
		mp := acquirem()
		if isSweepDone() {
			look()
			releasem(mp)
			return
		}
		releasem(mp)
		Gosched()
	}
}

// SweepcheckIsAllocated reports whether an object starts at this address, and does not mark it.
// Call it inside SweepcheckAfterSweep.
func SweepcheckIsAllocated(address uintptr) bool {
	span := spanOfHeap(address)
	if span == nil {
		return false
	}
	index := span.objIndex(address)
	return span.base()+index*span.elemsize == address && !span.isFree(index)
}

// SweepcheckHasFinalizers reports whether any is queued or running.
func SweepcheckHasFinalizers() bool {
	lock(&finlock)
	has := finq != nil || fing != nil && (readgstatus(fing)&^_Gscan != _Gwaiting ||
		fing.waitreason != waitReasonFinalizerWait)
	unlock(&finlock)
	return has
}

// SweepcheckPeek is the address of a buffered channel's element, counted from the next to be
// received.
func SweepcheckPeek(channel unsafe.Pointer, index uint) unsafe.Pointer {
	c := (*hchan)(channel)
	return chanbuf(c, (c.recvx+index)%c.dataqsiz)
}

// SweepcheckDepth is the distance of a variable from the top of the running goroutine's stack,
// which stays the same when the stack moves.
//
//go:nosplit
func SweepcheckDepth(variable unsafe.Pointer) uintptr {
	if uintptr(variable) < getg().stack.lo || uintptr(variable) >= getg().stack.hi {
		throw("sweepcheck: the variable is not on the stack")
	}
	return getg().stack.hi - uintptr(variable)
}

// SweepcheckAtDepth is the variable at that distance.
//
//go:nosplit
func SweepcheckAtDepth(depth uintptr) unsafe.Pointer {
	return unsafe.Pointer(getg().stack.hi - depth)
}

var sweepcheckPreemptionOff = int32(-1)

// SweepcheckAllowSignals says whether a signal may preempt a goroutine, as far as GODEBUG lets it.
// The frame that it interrupts is scanned conservatively.
func SweepcheckAllowSignals(allowed bool) {
	if sweepcheckPreemptionOff < 0 {
		sweepcheckPreemptionOff = debug.asyncpreemptoff
	}
	debug.asyncpreemptoff = 1
	if allowed {
		debug.asyncpreemptoff = sweepcheckPreemptionOff
	}
}

// SweepcheckClobber does what GODEBUG=clobberfree=1 does.
func SweepcheckClobber() { debug.clobberfree = 1 }
