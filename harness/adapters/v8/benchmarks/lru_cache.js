// A cache whose entries form a ring in order of use.
'use strict';

var LruCache = (() => {
  const LEAST_WORDS = 4, WORD_STEP = 4, WORD_STEPS = 8;
  let index = null, room = 0;
  let ring = null;  // lies between the newest and the oldest

  function Entry(key, content) {
    this.newer = null;
    this.older = null;
    this.content = content;
    this.key = key;
  }

  function keyAt(lookup) {
    mix(lookup + 1);
    return 1 + multiplyHigh(multiplyHigh(mixed[HIGH], mixed[LOW]), index.length - 1);
  }

  function join(newer, older) {
    newer.older = older;
    older.newer = newer;
  }

  function admit(key) {
    if (room === 0) {
      const oldest = ring.newer;
      join(oldest.newer, oldest.older);
      oldest.newer = null;
      index[oldest.key] = null;
      room++;
    }
    room--;
    return index[key] = new Entry(key, newWords(LEAST_WORDS + key % WORD_STEPS * WORD_STEP, key));
  }

  return {
    start(entries, keys) {
      room = entries;
      index = newTable(keys + 1);
      ring = new Entry(0, null);
      join(ring, ring);
      return 0;
    },

    lookUp(first, end) {
      let hits = 0;
      for (let lookup = first; lookup < end; lookup++) {
        const key = keyAt(lookup);
        let entry = index[key];
        if (entry === null) {
          entry = admit(key);
        } else {
          hits = hits + readWords(entry.content) | 0;
          join(entry.newer, entry.older);
        }
        join(entry, ring.older);
        join(ring, entry);
      }
      return hits;
    },

    finish() {
      let digest = 0;
      for (let entry = ring.older; entry !== ring; entry = entry.older) {
        digest = addToDigest(digest, entry.key);
      }
      index = ring = null;
      return digest;
    },
  };
})();
