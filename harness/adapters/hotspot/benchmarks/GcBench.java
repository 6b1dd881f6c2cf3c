package benchmarks;

/** Trees of many lifetimes, beside a long-lived tree and array. */
final class GcBench {
    private static final class Node {
        Node left, right;
        int number = 1;
    }

    private static Node kept;
    private static long[] array;

    private GcBench() {}

    private static Node build(int depth) {
        if (depth == 0)
            return new Node();
        Node left = build(depth - 1), right = build(depth - 1), node = new Node();
        node.left = left;
        node.right = right;
        return node;
    }

    private static Node populate(Node node, int depth) {
        if (depth > 0) {
            node.left = new Node();
            node.right = new Node();
            populate(node.left, depth - 1);
            populate(node.right, depth - 1);
        }
        return node;
    }

    private static int leftEdge(Node node) {
        int sum = 0;
        for (; node != null; node = node.left)
            sum += node.number;
        return sum;
    }

    private static int sum(Node node) {
        return node == null ? 0 : node.number + sum(node.left) + sum(node.right);
    }

    static int bottomUp(int depth, int trees) {
        int sum = 0;
        for (; trees > 0; trees--)
            sum += leftEdge(build(depth));
        return sum;
    }

    static int topDown(int depth, int trees) {
        int sum = 0;
        for (; trees > 0; trees--)
            sum += leftEdge(populate(new Node(), depth));
        return sum;
    }

    static int keep(int depth, int words) {
        kept = populate(new Node(), depth);
        array = Numbers.newWords(words, 1);
        return 0;
    }

    static int finish() {
        int answer = Numbers.digest(sum(kept), Numbers.read(array));
        kept = null;
        array = null;
        return answer;
    }
}
