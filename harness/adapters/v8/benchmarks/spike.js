// Builds a large heap, drops it, and goes on with short-lived garbage.
'use strict';

var Spike = (() => {
  const PER_ROW = 256, WORDS = 32;
  let table = null;

  function newRow(number) {
    const row = newTable(PER_ROW);
    for (let slot = 0; slot < PER_ROW; slot++) row[slot] = newWords(WORDS, number);
    return row;
  }

  function readRow(row) {
    return addToDigest(readWords(row[row.length - 1]), row.length);
  }

  return {
    start(rows) {
      table = newTable(rows);
      return 0;
    },

    fill(first, end) {
      for (let row = first; row < end; row++) table[row] = newRow(row + 1);
      return 0;
    },

    drop() {
      let digest = 0;
      for (let row = 0; row < table.length; row++) {
        digest = addToDigest(digest, readRow(table[row]));
        table[row] = null;
      }
      table = null;
      return digest;
    },

    idle(rows, number) {
      let sum = 0;
      for (; rows > 0; rows--) sum = sum + readRow(newRow(number)) | 0;
      return sum;
    },
  };
})();
