package benchmarks;

/** Trees that are built, walked and dropped, beside one that lives throughout. */
final class BinaryTrees {
    private static final class Node {
        final Node left, right;

        Node(Node left, Node right) {
            this.left = left;
            this.right = right;
        }
    }

    private static Node kept;

    private BinaryTrees() {}

    /** Java allocates before it evaluates the arguments, so the children are built first. */
    private static Node build(int depth) {
        if (depth == 0)
            return new Node(null, null);
        Node left = build(depth - 1), right = build(depth - 1);
        return new Node(left, right);
    }

    private static int count(Node node) {
        return node.left == null ? 1 : 1 + count(node.left) + count(node.right);
    }

    static int buildAndCount(int depth, int trees) {
        int nodes = 0;
        for (; trees > 0; trees--)
            nodes += count(build(depth));
        return nodes;
    }

    static int keep(int depth) {
        kept = build(depth);
        return 0;
    }

    static int finish() {
        int nodes = count(kept);
        kept = null;
        return nodes;
    }
}
