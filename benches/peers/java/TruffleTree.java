import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.NodeUtil;
import com.oracle.truffle.api.nodes.NodeVisitor;
import com.oracle.truffle.api.nodes.RootNode;
import java.util.List;

/** A tree, with the classes, recipes and timed bodies of workloads.md. */
final class TruffleTree {
    static final class Leaf extends Node {
        final long value;

        Leaf(long value) {
            this.value = value;
        }
    }

    static final class Add extends Node {
        @Child Node left;
        @Child Node right;

        Add(Node left, Node right) {
            this.left = left;
            this.right = right;
        }
    }

    static final class Block extends Node {
        @Children final Node[] items;

        Block(Node... items) {
            this.items = items;
        }
    }

    static final class Root extends RootNode {
        @Child Node body;

        Root(Node body) {
            super(null);
            this.body = body;
        }

        @Override
        public Object execute(VirtualFrame frame) {
            return null;
        }
    }

    /** Computes the checksum. */
    static final class Fold implements NodeVisitor {
        long hash;

        @Override
        public boolean visit(Node node) {
            hash = hash * 31 + weight(node);
            return true;
        }

        private static long weight(Node node) {
            if (node instanceof Leaf leaf) {
                return leaf.value;
            }
            return node instanceof Add ? 1 : 2;
        }

        void recurse(Node node) {
            visit(node);
            for (Node child : node.getChildren()) {
                recurse(child);
            }
        }
    }

    Node top;
    /** In pre-order, once withLeaves has listed them. */
    List<Leaf> leaves;
    /** The result of the last walk. */
    long sum;

    /** Makes a tree of exactly n nodes. */
    private static Node grow(int n, Rng random) {
        if (n == 1) {
            return new Leaf(random.next());
        }
        if (n == 2) {
            return new Block(grow(1, random));
        }
        int rest = n - 1;
        boolean wantsBlock = (random.next() & 3) == 0;
        if (wantsBlock && rest >= 4) {
            int quarter = rest / 4;
            return new Block(
                    grow(quarter, random),
                    grow(quarter, random),
                    grow(quarter, random),
                    grow(rest - 3 * quarter, random));
        }
        return new Add(grow(rest / 2, random), grow(rest - rest / 2, random));
    }

    /** Puts the node under a root, which sets all parent links. */
    private TruffleTree adopt(Node node) {
        new Root(node).adoptChildren();
        top = node;
        return this;
    }

    TruffleTree build(int n) {
        return adopt(grow(n, new Rng()));
    }

    /** One block of n leaves. */
    TruffleTree buildWide(int n) {
        Node[] items = new Node[n];
        for (int i = 0; i < n; i++) {
            items[i] = new Leaf(i);
        }
        return adopt(new Block(items));
    }

    TruffleTree buildChain(int depth) {
        Node node = new Leaf(0);
        for (int i = 1; i < depth; i++) {
            node = new Block(node);
        }
        return adopt(node);
    }

    TruffleTree withLeaves() {
        leaves = NodeUtil.findAllNodeInstances(top, Leaf.class);
        return this;
    }

    int leafCount() {
        return NodeUtil.countNodes(top, node -> node instanceof Leaf);
    }

    long fold() {
        Fold fold = new Fold();
        top.accept(fold);
        return fold.hash;
    }

    long foldByRecursion() {
        Fold fold = new Fold();
        fold.recurse(top);
        return fold.hash;
    }

    void verify() {
        NodeUtil.verify(top);
    }

    long checkedFold() {
        verify();
        return fold();
    }

    void replaceLeaves() {
        for (Leaf leaf : leaves) {
            leaf.replace(new Leaf(leaf.value + 1));
        }
    }

    /** The same with no lock and no notification. */
    void replaceLeavesRaw() {
        for (Leaf leaf : leaves) {
            Node parent = leaf.getParent();
            NodeUtil.replaceChild(parent, leaf, parent.insert(new Leaf(leaf.value + 1)));
        }
    }
}
