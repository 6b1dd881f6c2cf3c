package benchmarks;

/** A server whose threads share no object. */
final class ThreadsPrivate {
    private static final int REQUESTS_PER_KEPT = 16, LEAST_DEPTH = 2, DEPTHS = 6;

    private static final class Node {
        final Node left, right;
        final int number;

        Node(int number, Node left, Node right) {
            this.number = number;
            this.left = left;
            this.right = right;
        }
    }

    private static Node[][] tables;
    private static int sessions;

    private ThreadsPrivate() {}

    private static int depthOf(int number) {
        return LEAST_DEPTH + ((int) Numbers.mix(number) >>> 16) % DEPTHS;
    }

    private static int childNumber(int number, int side) {
        return ((2 * number + side) & ((1 << 29) - 1)) + 1;
    }

    private static Node build(int number, int depth) {
        if (depth == 0)
            return new Node(number, null, null);
        Node left = build(childNumber(number, 0), depth - 1);
        Node right = build(childNumber(number, 1), depth - 1);
        return new Node(number, left, right);
    }

    private static int countRight(Node node, int number, int depth) {
        int count = node.number == number ? 1 : 0;
        if (depth > 0)
            count += countRight(node.left, childNumber(number, 0), depth - 1)
                + countRight(node.right, childNumber(number, 1), depth - 1);
        return count;
    }

    private static int read(Node tree) {
        return tree == null ? 0 : countRight(tree, tree.number, depthOf(tree.number));
    }

    private static int serveRequest(Node[] table, int number) {
        long bits = Numbers.mix(number);
        Node tree = build(number, depthOf(number));
        int nodes = read(tree);
        if ((bits & (REQUESTS_PER_KEPT - 1)) == 0) {
            int session = Numbers.below(bits, table.length);
            nodes += read(table[session]);
            table[session] = tree;
        }
        return nodes;
    }

    private static int serveShare(int thread, int first, int end) {
        Node[] table = new Node[sessions];
        int nodes = 0;
        for (int number = first + 1; number <= end; number++)
            nodes += serveRequest(table, number);
        tables[thread] = table;
        return nodes;
    }

    static int start(int threads, int sessionsPerThread) {
        tables = new Node[threads][];
        sessions = sessionsPerThread;
        return 0;
    }

    static int serve(int threads, int requests) throws Throwable {
        return Team.shareOut(threads, requests, ThreadsPrivate::serveShare);
    }

    static int finish() {
        int digest = 0;
        for (Node[] table : tables) {
            for (Node tree : table) {
                digest = Numbers.digest(digest, tree == null ? 0 : tree.number);
                digest = Numbers.digest(digest, read(tree));
            }
        }
        tables = null;
        return digest;
    }
}
