package benchmarks

// privateServer has goroutines that share no object.
type privateServer struct {
	tables   [][]*numberedNode
	sessions uint32
}

func depthOf(number uint32) uint32 {
	const least, depths = 2, 6
	return least + uint32(mix(uint64(number)))>>16%depths
}

func childNumber(number, side uint32) uint32 {
	return (2*number+side)%(1<<29) + 1
}

func buildSession(number, depth uint32) *numberedNode {
	if depth == 0 {
		return &numberedNode{number: number}
	}
	left := buildSession(childNumber(number, 0), depth-1)
	right := buildSession(childNumber(number, 1), depth-1)
	return &numberedNode{left, right, number}
}

func countRight(node *numberedNode, number, depth uint32) (count uint32) {
	if node.number == number {
		count++
	}
	if depth > 0 {
		count += countRight(node.left, childNumber(number, 0), depth-1)
		count += countRight(node.right, childNumber(number, 1), depth-1)
	}
	return count
}

func readSession(tree *numberedNode) uint32 {
	if tree == nil {
		return 0
	}
	return countRight(tree, tree.number, depthOf(tree.number))
}

func (server *privateServer) serveShare(thread, first, end uint32) (nodes uint32) {
	const requestsPerKept = 16
	table := make([]*numberedNode, server.sessions)
	for number := first + 1; number <= end; number++ {
		tree := buildSession(number, depthOf(number))
		nodes += readSession(tree)
		if bits := mix(uint64(number)); bits%requestsPerKept == 0 {
			session := below(bits, server.sessions)
			nodes += readSession(table[session])
			table[session] = tree
		}
	}
	server.tables[thread] = table
	return nodes
}

func (server *privateServer) start(threads, sessions uint32) uint32 {
	*server = privateServer{make([][]*numberedNode, threads), sessions}
	return 0
}

func (server *privateServer) serve(threads, requests uint32) uint32 {
	return shareOut(threads, requests, server.serveShare)
}

func (server *privateServer) finish(_, _ uint32) (digest uint32) {
	for _, table := range server.tables {
		for _, tree := range table {
			var number uint32
			if tree != nil {
				number = tree.number
			}
			digest = addToDigest(addToDigest(digest, number), readSession(tree))
		}
	}
	server.tables = nil
	return digest
}

func threadsPrivateSteps() map[string]Step {
	program := new(privateServer)
	return map[string]Step{
		"start":  program.start,
		"serve":  program.serve,
		"finish": program.finish,
	}
}
