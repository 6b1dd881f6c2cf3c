// The arithmetic that all of the programs share with the harness. A BigInt would be allocated in
// the heap that is being measured, so 64 bits are two halves of 32.
'use strict';

const HIGH = 0, LOW = 1;
const mixed = new Int32Array(2);

// The upper half of an unsigned product. A double's rounding error is far below one unit of it.
function multiplyHigh(left, right) {
  return ((left >>> 0) * (right >>> 0) - (Math.imul(left, right) >>> 0)) / 2 ** 32 + 0.5 | 0;
}

// Leaves its result in `mixed`. The argument is below 2^32.
function mix(number) {
  let low = number ^ number >>> 30;
  let high = multiplyHigh(low, 0x1ce4e5b9) + Math.imul(low, 0xbf58476d) | 0;
  low = Math.imul(low, 0x1ce4e5b9);
  low ^= low >>> 27 | high << 5;
  high ^= high >>> 27;
  high = multiplyHigh(low, 0x133111eb) + Math.imul(low, 0x94d049bb) +
      Math.imul(high, 0x133111eb) | 0;
  low = Math.imul(low, 0x133111eb);
  mixed[LOW] = low ^ (low >>> 31 | high << 1);
  mixed[HIGH] = high ^ high >>> 31;
}

function addToDigest(digest, number) {
  return Math.imul(digest, 31) + number | 0;
}

function newTable(slots) {
  return new Array(slots).fill(null);
}

// The fraction makes V8 keep these as bare doubles. A typed array's bytes lie outside the heap.
function newWords(count, number) {
  const words = new Array(count);
  for (let index = 0; index < count; index++) words[index] = number + 0.5;
  return words;
}

function readWords(words) {
  const first = words[0];
  for (let index = 1; index < words.length; index++) {
    if (words[index] !== first) return 0;
  }
  return addToDigest(first | 0, words.length);
}
