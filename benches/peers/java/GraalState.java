import org.graalvm.compiler.debug.DebugContext;
import org.graalvm.compiler.graph.Graph;
import org.graalvm.compiler.graph.Node;
import org.graalvm.compiler.graph.Position;
import org.graalvm.compiler.options.OptionValues;

/** A graph and its table of handles, with the recipes and timed bodies of workloads.md. */
@SuppressWarnings("deprecation")
final class GraalState {
    /** The K of workloads.md. */
    static final int CONSTANTS = 1000;
    static final OptionValues PLAIN = new OptionValues(OptionValues.newOptionMap());
    static final DebugContext DEBUG = DebugContext.disabled(PLAIN);

    Graph graph;
    /** A recipe fills all of it. */
    final Node[] handles;
    /** The result of the last walk. */
    long sum;

    GraalState(int n) {
        this(n, PLAIN);
    }

    GraalState(int n, OptionValues options) {
        graph = new Graph(options, DEBUG);
        handles = new Node[n];
    }

    private void addConstants() {
        for (int i = 0; i < CONSTANTS; i++) {
            handles[i] = graph.addWithoutUnique(new GraalNodes.Const(i));
        }
    }

    // The hot loops copy fields to locals, so that the JIT need not load them after each call.

    GraalState dag() {
        Rng random = new Rng();
        Graph graph = this.graph;
        Node[] handles = this.handles;
        addConstants();
        for (int i = CONSTANTS; i < handles.length; i++) {
            Node add = new GraalNodes.Add(handles[random.near(i)], handles[random.near(i)]);
            handles[i] = graph.addWithoutUnique(add);
        }
        return this;
    }

    GraalState mixed() {
        Rng random = new Rng();
        Graph graph = this.graph;
        Node[] handles = this.handles;
        GraalNodes.Step lastStep = null;
        addConstants();
        for (int i = CONSTANTS; i < handles.length; i++) {
            long draw = random.next() & 7;
            if (draw < 5) {
                Node add = new GraalNodes.Add(handles[random.near(i)], handles[random.near(i)]);
                handles[i] = graph.addWithoutUnique(add);
            } else if (draw == 5) {
                Node[] args = new Node[1 + random.below(6)];
                for (int j = 0; j < args.length; j++) {
                    args[j] = handles[random.near(i)];
                }
                handles[i] = graph.add(new GraalNodes.Call(args));
            } else {
                GraalNodes.Step step = graph.add(new GraalNodes.Step(handles[random.near(i)]));
                if (lastStep != null) {
                    lastStep.setNext(step);
                }
                lastStep = step;
                handles[i] = step;
            }
        }
        return this;
    }

    GraalState uniqueDag() {
        Rng random = new Rng();
        Graph graph = this.graph;
        Node[] handles = this.handles;
        for (int i = 0; i < CONSTANTS; i++) {
            handles[i] = graph.unique(new GraalNodes.Const(i));
        }
        for (int i = CONSTANTS; i < handles.length; i++) {
            Node x = handles[random.near(i)];
            Node y = handles[random.near(i)];
            handles[i] = graph.unique(new GraalNodes.Add(x, y));
        }
        return this;
    }

    /** The hub has the id 0, and the spare has 1. */
    GraalState hub() {
        Node hub = graph.addWithoutUnique(new GraalNodes.Const(0));
        graph.addWithoutUnique(new GraalNodes.Const(1));
        for (int i = 0; i < handles.length; i++) {
            Node own = graph.addWithoutUnique(new GraalNodes.Const(i + 2));
            handles[i] = graph.addWithoutUnique(new GraalNodes.Add(hub, own));
        }
        return this;
    }

    GraalState shuffled() {
        Rng random = new Rng();
        for (int i = handles.length - 1; i > 0; i--) {
            int other = random.below(i + 1);
            Node node = handles[i];
            handles[i] = handles[other];
            handles[other] = node;
        }
        return this;
    }

    void uniqueConstants(int n) {
        Rng random = new Rng();
        for (int i = 0; i < n; i++) {
            graph.unique(new GraalNodes.Const(random.below(n / 2)));
        }
    }

    void uniquePairs(int n) {
        Rng random = new Rng();
        for (int i = 0; i < n; i++) {
            Node x = handles[random.below(CONSTANTS)];
            Node y = handles[random.below(CONSTANTS)];
            graph.unique(new GraalNodes.Add(x, y));
        }
    }

    void rewire() {
        Rng random = new Rng();
        for (int i = CONSTANTS; i < handles.length; i++) {
            ((GraalNodes.Add) handles[i]).setX(handles[random.near(i)]);
        }
    }

    void replaceHub() {
        graph.getNode(0).replaceAtUsages(graph.getNode(1));
    }

    void deleteForwards() {
        for (Node node : handles) {
            node.safeDelete();
        }
    }

    void deleteBackwards() {
        for (int i = handles.length - 1; i >= 0; i--) {
            handles[i].safeDelete();
        }
    }

    void copy() {
        graph = graph.copy(DEBUG);
    }

    void verify() {
        graph.verify();
    }

    void sumInputs() {
        long total = 0;
        for (Node node : graph.getNodes()) {
            for (Node input : node.inputs()) {
                total += input.getId();
            }
        }
        sum = total;
    }

    private static final class Summer extends Node.EdgeVisitor {
        long total;

        @Override
        public Node apply(Node from, Node to) {
            total += to.getId();
            return to;
        }
    }

    void sumInputsByVisitor() {
        Summer summer = new Summer();
        for (Node node : graph.getNodes()) {
            node.applyInputs(summer);
        }
        sum = summer.total;
    }

    void sumInputsByPosition() {
        long total = 0;
        for (Node node : graph.getNodes()) {
            for (Position position : node.inputPositions()) {
                total += position.get(node).getId();
            }
        }
        sum = total;
    }

    void sumInputUseCounts() {
        long total = 0;
        for (Node node : graph.getNodes()) {
            for (Node input : node.inputs()) {
                total += input.getUsageCount();
            }
        }
        sum = total;
    }

    void sumUsers() {
        long total = 0;
        for (Node node : graph.getNodes()) {
            for (Node user : node.usages()) {
                total += user.getId();
            }
        }
        sum = total;
    }

    void sumCalls() {
        long total = 0;
        for (GraalNodes.Call call : graph.getNodes(GraalNodes.Call.TYPE)) {
            total += call.getId();
        }
        sum = total;
    }

    /** The checksum of the whole graph. */
    long shape() {
        long hash = 0;
        for (Node node : graph.getNodes()) {
            hash = hash * 31 + node.getId();
            hash = hash * 31 + node.getUsageCount();
            if (node instanceof GraalNodes.Const constant) {
                hash = hash * 31 + constant.value;
            }
            for (Node input : node.inputs()) {
                hash = hash * 31 + input.getId();
            }
            for (Node successor : node.successors()) {
                hash = hash * 31 + successor.getId();
            }
        }
        return hash;
    }

    /** The number of input edges. */
    long edges() {
        long edges = 0;
        for (Node node : graph.getNodes()) {
            edges += node.getUsageCount();
        }
        return edges;
    }
}
