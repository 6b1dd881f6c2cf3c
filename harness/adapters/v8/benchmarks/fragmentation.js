// Phases of ever larger objects, of which a few survive.
'use strict';

var Fragmentation = (() => {
  let tables = [], table = null, words = 0;

  return {
    startPhase(slots, wordCount) {
      table = newTable(slots);
      tables.push(table);
      words = wordCount;
      return 0;
    },

    fill(first, end) {
      for (let slot = first; slot < end; slot++) table[slot] = newWords(words, slot + 1);
      return 0;
    },

    thin(keptOneIn) {
      for (let kept = 0; kept < table.length; kept += keptOneIn) {
        for (let slot = kept + 1; slot < kept + keptOneIn; slot++) table[slot] = null;
      }
      return 0;
    },

    finish() {
      let digest = 0;
      for (const each of tables) {
        for (const survivor of each) {
          if (survivor !== null) digest = addToDigest(digest, readWords(survivor));
        }
      }
      tables = [];
      table = null;
      return digest;
    },
  };
})();
