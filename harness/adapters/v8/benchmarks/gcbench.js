// Trees of many lifetimes, beside a long-lived tree and array.
'use strict';

var GcBench = (() => {
  let kept = null, array = null;

  function Node(left, right) {
    this.left = left;
    this.right = right;
    this.number = 1;
  }

  function build(depth) {
    return depth === 0 ? new Node(null, null) : new Node(build(depth - 1), build(depth - 1));
  }

  function populate(node, depth) {
    if (depth > 0) {
      node.left = new Node(null, null);
      node.right = new Node(null, null);
      populate(node.left, depth - 1);
      populate(node.right, depth - 1);
    }
    return node;
  }

  function leftEdge(node) {
    let sum = 0;
    for (; node !== null; node = node.left) sum += node.number;
    return sum;
  }

  function sumOf(node) {
    return node === null ? 0 : node.number + sumOf(node.left) + sumOf(node.right);
  }

  return {
    bottomUp(depth, trees) {
      let sum = 0;
      for (; trees > 0; trees--) sum += leftEdge(build(depth));
      return sum;
    },

    topDown(depth, trees) {
      let sum = 0;
      for (; trees > 0; trees--) sum += leftEdge(populate(new Node(null, null), depth));
      return sum;
    },

    keep(depth, words) {
      kept = populate(new Node(null, null), depth);
      array = newWords(words, 1);
      return 0;
    },

    finish() {
      const answer = addToDigest(sumOf(kept), readWords(array));
      kept = array = null;
      return answer;
    },
  };
})();
