package benchmarks

import "sync"

const stripes = 256

// sharedTable is a hash table that all goroutines use, with a lock for each stripe of its buckets.
type sharedTable struct {
	buckets []*tableEntry
	keys    uint32
	locks   [stripes]struct {
		sync.Mutex
		_ [56]byte // the rest of a cache line
	}
}

type tableEntry struct {
	next   *tableEntry
	record *record
	key    uint32
}

// A record never changes, so reading one needs no lock.
type record struct {
	content words
	version uint32
}

type reply struct {
	record *record
	key    uint32
}

func contentWords(key uint32) uint32 {
	const least, step, steps = 3, 3, 5
	return least + key%steps*step
}

func newTableEntry(key, version uint32, next *tableEntry) *tableEntry {
	record := &record{newWords(contentWords(key), key+version), version}
	return &tableEntry{next, record, key}
}

// Inlined, it would put the reply on the stack.
//
//go:noinline
func newReply(record *record, key uint32) *reply {
	return &reply{record, key}
}

func (record *record) countIfIntact(key uint32) uint32 {
	length := contentWords(key)
	if readWords(record.content, length) == addToDigest(key+record.version, length) {
		return 1
	}
	return 0
}

func (table *sharedTable) bucketOf(key uint32) uint32 {
	return below(mix(uint64(key)), uint32(len(table.buckets)))
}

// lockAndFind returns the slot that holds the key's entry.
func (table *sharedTable) lockAndFind(key uint32) (*sync.Mutex, **tableEntry) {
	bucket := table.bucketOf(key)
	lock, slot := &table.locks[bucket%stripes].Mutex, &table.buckets[bucket]
	lock.Lock()
	for (*slot).key != key {
		slot = &(*slot).next
	}
	return lock, slot
}

func (table *sharedTable) get(key uint32) *record {
	lock, slot := table.lockAndFind(key)
	defer lock.Unlock()
	return (*slot).record
}

func (table *sharedTable) update(key uint32) uint32 {
	lock, slot := table.lockAndFind(key)
	defer lock.Unlock()
	old := *slot
	*slot = newTableEntry(key, old.record.version+1, old.next)
	return old.record.countIfIntact(key)
}

func (table *sharedTable) serveShare(_, first, end uint32) (intact uint32) {
	const requestsPerUpdate = 4
	for request := first; request < end; request++ {
		bits := mix(uint64(request) + 1)
		key := 1 + below(bits, table.keys)
		if bits%requestsPerUpdate == 0 {
			intact += table.update(key)
		} else {
			intact += newReply(table.get(key), key).record.countIfIntact(key)
		}
	}
	return intact
}

func (table *sharedTable) start(keys, buckets uint32) uint32 {
	table.keys, table.buckets = keys, make([]*tableEntry, buckets)
	for key := uint32(1); key <= keys; key++ {
		slot := &table.buckets[table.bucketOf(key)]
		*slot = newTableEntry(key, 1, *slot)
	}
	return 0
}

func (table *sharedTable) serve(threads, requests uint32) uint32 {
	return shareOut(threads, requests, table.serveShare)
}

func (table *sharedTable) finish(_, _ uint32) (digest uint32) {
	for key := uint32(1); key <= table.keys; key++ {
		digest = addToDigest(digest, readWords(table.get(key).content, contentWords(key)))
	}
	table.buckets = nil
	return digest
}

func threadsSharedSteps() map[string]Step {
	program := new(sharedTable)
	return map[string]Step{
		"start":  program.start,
		"serve":  program.serve,
		"finish": program.finish,
	}
}
