import org.graalvm.compiler.graph.IterableNodeType;
import org.graalvm.compiler.graph.Node;
import org.graalvm.compiler.graph.NodeClass;
import org.graalvm.compiler.graph.NodeInputList;
import org.graalvm.compiler.nodeinfo.InputType;
import org.graalvm.compiler.nodeinfo.NodeInfo;

/** The graph classes of workloads.md. */
public final class GraalNodes {
    @NodeInfo
    public abstract static class Value extends Node {
        public static final NodeClass<Value> TYPE = NodeClass.create(Value.class);

        protected Value(NodeClass<? extends Value> type) {
            super(type);
        }

        @Override
        public boolean isAllowedUsageType(InputType type) {
            return type == InputType.Value;
        }
    }

    @NodeInfo
    public static final class Const extends Value implements Node.ValueNumberable {
        public static final NodeClass<Const> TYPE = NodeClass.create(Const.class);
        final long value;

        public Const(long value) {
            super(TYPE);
            this.value = value;
        }
    }

    @NodeInfo
    public static final class Add extends Value implements Node.ValueNumberable {
        public static final NodeClass<Add> TYPE = NodeClass.create(Add.class);
        @Input Node x;
        @Input Node y;

        public Add(Node x, Node y) {
            super(TYPE);
            this.x = x;
            this.y = y;
        }

        void setX(Node node) {
            updateUsages(x, node);
            x = node;
        }
    }

    @NodeInfo
    public static final class Call extends Value implements IterableNodeType {
        public static final NodeClass<Call> TYPE = NodeClass.create(Call.class);
        @Input NodeInputList<Node> args;

        public Call(Node[] args) {
            super(TYPE);
            this.args = new NodeInputList<>(this, args);
        }
    }

    @NodeInfo
    public static final class Step extends Value {
        public static final NodeClass<Step> TYPE = NodeClass.create(Step.class);
        @Input Node value;
        @Successor Step next;

        public Step(Node value) {
            super(TYPE);
            this.value = value;
        }

        void setNext(Step step) {
            updatePredecessor(next, step);
            next = step;
        }
    }
}
