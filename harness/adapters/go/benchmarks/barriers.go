package benchmarks

import "unsafe"

const (
	stores       = 4096
	hugeSlots    = 1 << 20
	slotsPerCopy = 256
)

// loops do little but store. A raw one writes a pointer as a number, which has no barrier.
type loops struct {
	holders                  []*holder
	array, source, oldValues []*value
	value                    *value
}

type holder struct {
	value, spare *value
}

type value struct {
	spare  *value
	number uint32
}

func scatteredSlot(round, turn uint32) uint64 {
	return mix(uint64(round)*stores+uint64(turn)) % hugeSlots
}

func storeRaw(slot **value, stored *value) {
	*(*uintptr)(unsafe.Pointer(slot)) = uintptr(unsafe.Pointer(stored))
}

func (found *value) countIf(number uint32) uint32 {
	if found != nil && found.number == number {
		return 1
	}
	return 0
}

func (loops *loops) makeHolders(slots, distinct uint32) uint32 {
	loops.holders = make([]*holder, slots)
	for slot := range loops.holders {
		if uint32(slot) < distinct {
			loops.holders[slot] = new(holder)
		} else {
			loops.holders[slot] = loops.holders[0]
		}
	}
	return 0
}

func (loops *loops) makeArray(slots, _ uint32) uint32 {
	loops.array = make([]*value, slots)
	return 0
}

func (loops *loops) makeOldValues(_, _ uint32) uint32 {
	loops.oldValues = []*value{{number: 1}, {number: 2}}
	return 0
}

func (loops *loops) takeOldValue(number, _ uint32) uint32 {
	loops.value = loops.oldValues[number-1]
	return 0
}

func (loops *loops) makeValue(number, _ uint32) uint32 {
	loops.value = &value{number: number}
	return 0
}

func (loops *loops) makeSource(slots, _ uint32) uint32 {
	loops.source = make([]*value, slots)
	for slot := range loops.source {
		loops.source[slot] = loops.value
	}
	return 0
}

func (loops *loops) dropValue(_, _ uint32) uint32 {
	loops.value, loops.source = nil, nil
	return 0
}

func (loops *loops) storeEach(turns, _ uint32) uint32 {
	stored := loops.value
	for _, holder := range loops.holders[:turns] {
		holder.value = stored
	}
	return turns
}

func (loops *loops) storeEachRaw(turns, _ uint32) uint32 {
	stored := loops.value
	for _, holder := range loops.holders[:turns] {
		storeRaw(&holder.value, stored)
	}
	return turns
}

func (loops *loops) scatter(turns, round uint32) uint32 {
	target, stored := loops.array[:hugeSlots], loops.value
	for turn := uint32(0); turn < turns; turn++ {
		target[scatteredSlot(round, turn)] = stored
	}
	return turns
}

func (loops *loops) scatterRaw(turns, round uint32) uint32 {
	target, stored := loops.array[:hugeSlots], loops.value
	for turn := uint32(0); turn < turns; turn++ {
		storeRaw(&target[scatteredSlot(round, turn)], stored)
	}
	return turns
}

func (loops *loops) copy(turns, _ uint32) uint32 {
	for first := uint32(0); first < turns; first += slotsPerCopy {
		copy(loops.array[first:], loops.source[first:first+slotsPerCopy])
	}
	return turns
}

func (loops *loops) countEach(number, _ uint32) (count uint32) {
	for _, holder := range loops.holders {
		count += holder.value.countIf(number)
	}
	return count
}

func (loops *loops) countScattered(number, round uint32) (count uint32) {
	for turn := uint32(0); turn < stores; turn++ {
		count += loops.array[scatteredSlot(round, turn)].countIf(number)
	}
	return count
}

func (loops *loops) countCopied(number, _ uint32) (count uint32) {
	for _, found := range loops.array {
		count += found.countIf(number)
	}
	return count
}

func barrierSteps() map[string]Step {
	program := new(loops)
	return map[string]Step{
		"makeHolders":    program.makeHolders,
		"makeArray":      program.makeArray,
		"makeOldValues":  program.makeOldValues,
		"takeOldValue":   program.takeOldValue,
		"makeValue":      program.makeValue,
		"makeSource":     program.makeSource,
		"dropValue":      program.dropValue,
		"storeEach":      program.storeEach,
		"storeEachRaw":   program.storeEachRaw,
		"scatter":        program.scatter,
		"scatterRaw":     program.scatterRaw,
		"copy":           program.copy,
		"countEach":      program.countEach,
		"countScattered": program.countScattered,
		"countCopied":    program.countCopied,
	}
}
