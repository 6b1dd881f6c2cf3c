package benchmarks

// gcBench has trees of many lifetimes, beside a long-lived tree and array.
type gcBench struct {
	kept   *numberedNode
	array  words
	length uint32
}

type numberedNode struct {
	left, right *numberedNode
	number      uint32
}

func buildNumbered(depth uint32) *numberedNode {
	if depth == 0 {
		return &numberedNode{number: 1}
	}
	left, right := buildNumbered(depth-1), buildNumbered(depth-1)
	return &numberedNode{left, right, 1}
}

func (node *numberedNode) populate(depth uint32) *numberedNode {
	if depth > 0 {
		node.left = &numberedNode{number: 1}
		node.right = &numberedNode{number: 1}
		node.left.populate(depth - 1)
		node.right.populate(depth - 1)
	}
	return node
}

func (node *numberedNode) leftEdge() (sum uint32) {
	for ; node != nil; node = node.left {
		sum += node.number
	}
	return sum
}

func (node *numberedNode) sum() uint32 {
	if node == nil {
		return 0
	}
	return node.number + node.left.sum() + node.right.sum()
}

func (*gcBench) bottomUp(depth, trees uint32) (sum uint32) {
	for ; trees > 0; trees-- {
		sum += buildNumbered(depth).leftEdge()
	}
	return sum
}

func (*gcBench) topDown(depth, trees uint32) (sum uint32) {
	for ; trees > 0; trees-- {
		sum += buildNumbered(0).populate(depth).leftEdge()
	}
	return sum
}

func (bench *gcBench) keep(depth, length uint32) uint32 {
	*bench = gcBench{buildNumbered(0).populate(depth), newWords(length, 1), length}
	return 0
}

func (bench *gcBench) finish(_, _ uint32) uint32 {
	answer := addToDigest(bench.kept.sum(), readWords(bench.array, bench.length))
	*bench = gcBench{}
	return answer
}

func gcBenchSteps() map[string]Step {
	program := new(gcBench)
	return map[string]Step{
		"bottomUp": program.bottomUp,
		"topDown":  program.topDown,
		"keep":     program.keep,
		"finish":   program.finish,
	}
}
