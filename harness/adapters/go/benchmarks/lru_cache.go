package benchmarks

// lruCache has its entries in a ring, in order of use.
type lruCache struct {
	index []*cacheEntry
	ring  *cacheEntry // lies between the newest and the oldest
	room  uint32
}

type cacheEntry struct {
	newer, older *cacheEntry
	content      words
	key          uint32
}

func cachedWords(key uint32) uint32 {
	const least, step, steps = 4, 4, 8
	return least + key%steps*step
}

func join(newer, older *cacheEntry) {
	newer.older = older
	older.newer = newer
}

func (cache *lruCache) keyAt(lookup uint32) uint32 {
	bits := mix(uint64(lookup) + 1)
	return 1 + below(bits>>32*uint64(uint32(bits)), uint32(len(cache.index)-1))
}

func (cache *lruCache) admit(key uint32) *cacheEntry {
	if cache.room == 0 {
		oldest := cache.ring.newer
		join(oldest.newer, oldest.older)
		oldest.newer = nil
		cache.index[oldest.key] = nil
		cache.room++
	}
	content := newWords(cachedWords(key), key)
	cache.index[key] = &cacheEntry{content: content, key: key}
	cache.room--
	return cache.index[key]
}

func (cache *lruCache) start(entries, keys uint32) uint32 {
	*cache = lruCache{make([]*cacheEntry, keys+1), new(cacheEntry), entries}
	join(cache.ring, cache.ring)
	return 0
}

func (cache *lruCache) lookUp(first, end uint32) (hits uint32) {
	for lookup := first; lookup < end; lookup++ {
		key := cache.keyAt(lookup)
		entry := cache.index[key]
		if entry == nil {
			entry = cache.admit(key)
		} else {
			hits += readWords(entry.content, cachedWords(key))
			join(entry.newer, entry.older)
		}
		join(entry, cache.ring.older)
		join(cache.ring, entry)
	}
	return hits
}

func (cache *lruCache) finish(_, _ uint32) (digest uint32) {
	for entry := cache.ring.older; entry != cache.ring; entry = entry.older {
		digest = addToDigest(digest, entry.key)
	}
	*cache = lruCache{}
	return digest
}

func lruCacheSteps() map[string]Step {
	program := new(lruCache)
	return map[string]Step{
		"start":  program.start,
		"lookUp": program.lookUp,
		"finish": program.finish,
	}
}
