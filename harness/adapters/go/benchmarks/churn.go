package benchmarks

import "unsafe"

const (
	digitBits = 4
	ways      = 1 << digitBits
	maxLength = 8
)

// trie has old slots at its leaves, which are overwritten at random with fresh lists.
type trie struct {
	root         *branch
	slots, shift uint32
}

// A branch holds branches, or cells if it is a leaf. An interface would take two words.
type branch [ways]unsafe.Pointer

type cell struct {
	next, spare *cell
	number      uint32
}

func buildBranch(slots, shift uint32) *branch {
	node := new(branch)
	for way := uint32(0); shift > 0 && way < ways && way<<shift < slots; way++ {
		node[way] = unsafe.Pointer(buildBranch(slots-way<<shift, shift-digitBits))
	}
	return node
}

func (trie *trie) place(slot uint32) *unsafe.Pointer {
	node := trie.root
	for shift := trie.shift; shift > 0; shift -= digitBits {
		node = (*branch)(node[slot>>shift%ways])
	}
	return &node[slot%ways]
}

func (trie *trie) start(slots, shift uint32) uint32 {
	trie.root, trie.slots, trie.shift = buildBranch(slots, shift), slots, shift
	return 0
}

func (trie *trie) replace(first, end uint32) uint32 {
	for step := first; step < end; step++ {
		bits := mix(uint64(step))
		var list *cell
		for length := 1 + bits%maxLength; length > 0; length-- {
			list = &cell{next: list, number: step}
		}
		slot := step - 1
		if step > trie.slots {
			slot = below(bits, trie.slots)
		}
		*trie.place(slot) = unsafe.Pointer(list)
	}
	return 0
}

func (trie *trie) finish(_, _ uint32) (digest uint32) {
	for slot := uint32(0); slot < trie.slots; slot++ {
		for list := (*cell)(*trie.place(slot)); list != nil; list = list.next {
			digest = addToDigest(digest, list.number)
		}
	}
	trie.root = nil
	return digest
}

func churnSteps() map[string]Step {
	program := new(trie)
	return map[string]Step{
		"start":   program.start,
		"replace": program.replace,
		"finish":  program.finish,
	}
}
