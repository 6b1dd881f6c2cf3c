// Trees that are built, walked and dropped, beside one that lives throughout.
'use strict';

var BinaryTrees = (() => {
  let kept = null;

  function Node(left, right) {
    this.left = left;
    this.right = right;
  }

  function build(depth) {
    return depth === 0 ? new Node(null, null) : new Node(build(depth - 1), build(depth - 1));
  }

  function count(node) {
    return node.left === null ? 1 : 1 + count(node.left) + count(node.right);
  }

  return {
    buildAndCount(depth, trees) {
      let nodes = 0;
      for (; trees > 0; trees--) nodes = nodes + count(build(depth)) | 0;
      return nodes;
    },

    keep(depth) {
      kept = build(depth);
      return 0;
    },

    finish() {
      const nodes = count(kept);
      kept = null;
      return nodes;
    },
  };
})();
