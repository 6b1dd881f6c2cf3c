// Loops that do little but store. JavaScript cannot leave a barrier out, so none is raw, and it has
// no bulk copy from one array into another.
'use strict';

var Barriers = (() => {
  const STORES = 4096, HUGE_SLOTS = 1 << 20;
  let holders = null, array = null, oldValues = null, value = null;

  function Value(number) {
    this.spare = null;
    this.number = number;
  }

  function Holder() {
    this.value = null;
    this.spare = null;
  }

  function scatteredSlot(round, turn) {
    mix(Math.imul(round, STORES) + turn | 0);
    return mixed[LOW] & HUGE_SLOTS - 1;
  }

  function countIf(found, number) {
    return found !== null && found.number === number ? 1 : 0;
  }

  return {
    makeHolders(slots, distinct) {
      holders = newTable(slots);
      for (let slot = 0; slot < slots; slot++) {
        holders[slot] = slot < distinct ? new Holder() : holders[0];
      }
      return 0;
    },

    makeArray(slots) {
      array = newTable(slots);
      return 0;
    },

    makeOldValues() {
      oldValues = [new Value(1), new Value(2)];
      return 0;
    },

    takeOldValue(number) {
      value = oldValues[number - 1];
      return 0;
    },

    makeValue(number) {
      value = new Value(number);
      return 0;
    },

    dropValue() {
      value = null;
      return 0;
    },

    storeEach(turns) {
      const table = holders, stored = value;
      for (let turn = 0; turn < turns; turn++) table[turn].value = stored;
      return turns;
    },

    scatter(turns, round) {
      const target = array, stored = value;
      for (let turn = 0; turn < turns; turn++) target[scatteredSlot(round, turn)] = stored;
      return turns;
    },

    countEach(number) {
      let count = 0;
      for (let turn = 0; turn < STORES; turn++) count += countIf(holders[turn].value, number);
      return count;
    },

    countScattered(number, round) {
      let count = 0;
      for (let turn = 0; turn < STORES; turn++) {
        count += countIf(array[scatteredSlot(round, turn)], number);
      }
      return count;
    },
  };
})();
