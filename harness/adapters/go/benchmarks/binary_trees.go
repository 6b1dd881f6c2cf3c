package benchmarks

// binaryTrees builds, walks and drops trees, beside one that lives throughout.
type binaryTrees struct {
	kept *bareNode
}

type bareNode struct {
	left, right *bareNode
}

func buildBare(depth uint32) *bareNode {
	if depth == 0 {
		return &bareNode{}
	}
	left, right := buildBare(depth-1), buildBare(depth-1)
	return &bareNode{left, right}
}

func (node *bareNode) count() uint32 {
	if node.left == nil {
		return 1
	}
	return 1 + node.left.count() + node.right.count()
}

func (*binaryTrees) buildAndCount(depth, trees uint32) (nodes uint32) {
	for ; trees > 0; trees-- {
		nodes += buildBare(depth).count()
	}
	return nodes
}

func (trees *binaryTrees) keep(depth, _ uint32) uint32 {
	trees.kept = buildBare(depth)
	return 0
}

func (trees *binaryTrees) finish(_, _ uint32) uint32 {
	nodes := trees.kept.count()
	trees.kept = nil
	return nodes
}

func binaryTreesSteps() map[string]Step {
	program := new(binaryTrees)
	return map[string]Step{
		"buildAndCount": program.buildAndCount,
		"keep":          program.keep,
		"finish":        program.finish,
	}
}
