// Old slots, at the leaves of a 16-way trie, are overwritten at random with fresh lists.
'use strict';

var Churn = (() => {
  const DIGIT_BITS = 4, WAYS = 1 << DIGIT_BITS, MAX_LENGTH = 8;
  let root = null, slots = 0, rootShift = 0;

  function Cell(next, number) {
    this.next = next;
    this.spare = null;
    this.number = number;
  }

  function buildBranch(count, shift) {
    const node = newTable(WAYS);
    for (let way = 0; shift > 0 && way < WAYS && way << shift < count; way++) {
      node[way] = buildBranch(count - (way << shift), shift - DIGIT_BITS);
    }
    return node;
  }

  function leafOf(slot) {
    let node = root;
    for (let shift = rootShift; shift > 0; shift -= DIGIT_BITS) {
      node = node[slot >> shift & WAYS - 1];
    }
    return node;
  }

  return {
    start(slotCount, shift) {
      slots = slotCount;
      rootShift = shift;
      root = buildBranch(slots, shift);
      return 0;
    },

    replace(first, end) {
      for (let step = first; step < end; step++) {
        mix(step);
        let list = null;
        for (let length = 1 + (mixed[LOW] & MAX_LENGTH - 1); length > 0; length--) {
          list = new Cell(list, step);
        }
        const slot = step <= slots ? step - 1 : multiplyHigh(mixed[HIGH], slots);
        leafOf(slot)[slot & WAYS - 1] = list;
      }
      return 0;
    },

    finish() {
      let digest = 0;
      for (let slot = 0; slot < slots; slot++) {
        for (let cell = leafOf(slot)[slot % WAYS]; cell !== null; cell = cell.next) {
          digest = addToDigest(digest, cell.number);
        }
      }
      root = null;
      return digest;
    },
  };
})();
