package benchmarks

const (
	perRow      = 256
	objectWords = 32
)

// spike builds a large heap, drops it, and goes on with short-lived garbage.
type spike struct {
	table []*row
}

type row [perRow]words

// Inlined, it could put a short-lived row on the stack.
//
//go:noinline
func newRow(number uint32) *row {
	made := new(row)
	for slot := range made {
		made[slot] = newWords(objectWords, number)
	}
	return made
}

func (row *row) read() uint32 {
	return addToDigest(readWords(row[perRow-1], objectWords), perRow)
}

func (spike *spike) start(rows, _ uint32) uint32 {
	spike.table = make([]*row, rows)
	return 0
}

func (spike *spike) fill(first, end uint32) uint32 {
	for index := first; index < end; index++ {
		spike.table[index] = newRow(index + 1)
	}
	return 0
}

func (spike *spike) drop(_, _ uint32) (digest uint32) {
	for index, row := range spike.table {
		digest = addToDigest(digest, row.read())
		spike.table[index] = nil
	}
	spike.table = nil
	return digest
}

func (*spike) idle(rows, number uint32) (sum uint32) {
	for ; rows > 0; rows-- {
		sum += newRow(number).read()
	}
	return sum
}

func spikeSteps() map[string]Step {
	program := new(spike)
	return map[string]Step{
		"start": program.start,
		"fill":  program.fill,
		"drop":  program.drop,
		"idle":  program.idle,
	}
}
