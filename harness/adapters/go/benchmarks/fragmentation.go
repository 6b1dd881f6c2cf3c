package benchmarks

// fragmentation has phases of ever larger objects, of which a few survive.
type fragmentation struct {
	phases []phase
}

type phase struct {
	table  []words
	length uint32
}

func (heap *fragmentation) startPhase(slots, length uint32) uint32 {
	heap.phases = append(heap.phases, phase{make([]words, slots), length})
	return 0
}

func (heap *fragmentation) fill(first, end uint32) uint32 {
	last := heap.phases[len(heap.phases)-1]
	for slot := first; slot < end; slot++ {
		last.table[slot] = newWords(last.length, slot+1)
	}
	return 0
}

func (heap *fragmentation) thin(keptOneIn, _ uint32) uint32 {
	table := heap.phases[len(heap.phases)-1].table
	for kept := uint32(0); kept < uint32(len(table)); kept += keptOneIn {
		for slot := kept + 1; slot < kept+keptOneIn; slot++ {
			table[slot] = nil
		}
	}
	return 0
}

func (heap *fragmentation) finish(_, _ uint32) (digest uint32) {
	for _, each := range heap.phases {
		for _, survivor := range each.table {
			if survivor != nil {
				digest = addToDigest(digest, readWords(survivor, each.length))
			}
		}
	}
	heap.phases = nil
	return digest
}

func fragmentationSteps() map[string]Step {
	program := new(fragmentation)
	return map[string]Step{
		"startPhase": program.startPhase,
		"fill":       program.fill,
		"thin":       program.thin,
		"finish":     program.finish,
	}
}
