import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** Measures one workload at one size, and prints a line under the heading in run.sh. */
final class Row {
    static final ThreadMXBean CPU = ManagementFactory.getThreadMXBean();
    /** Fills a column that a row has no figure for. */
    static final String NONE = "-";
    /** The first column. */
    static String jit;

    private final String name;
    private final int n;
    private long operations;
    private int minRuns;
    private double minSeconds;

    Row(String name, int n) {
        this.name = name;
        this.n = n;
        operations = n;
        minRuns = isLarge() ? 6 : 30;
        minSeconds = isLarge() ? 0.3 : 0.7;
    }

    private boolean isLarge() {
        return n >= 100_000;
    }

    /** Gives the figures for each of so many operations, where that is not n. */
    Row per(long count) {
        operations = count;
        return this;
    }

    /** Repeats until it has had both. Set-up counts as time. */
    Row atLeast(int runs, double seconds) {
        minRuns = runs;
        minSeconds = seconds;
        return this;
    }

    /** Only the body is timed. */
    <S> void time(Supplier<S> setUp, Consumer<S> body, ToLongFunction<S> checksum) {
        List<Long> times = new ArrayList<>();
        long bestCpu = Long.MAX_VALUE;
        long firstChecksum = 0;
        long end = System.nanoTime() + (long) (minSeconds * 1e9);
        for (int run = 0; run < minRuns || System.nanoTime() < end; run++) {
            if (isLarge() && run % 3 == 0) {
                System.gc();
            }
            S state = setUp.get();
            long cpuStart = CPU.getCurrentThreadCpuTime();
            long start = System.nanoTime();
            body.accept(state);
            long stop = System.nanoTime();
            long cpuStop = CPU.getCurrentThreadCpuTime();
            times.add(stop - start);
            bestCpu = Math.min(bestCpu, cpuStop - cpuStart);

            if (run == 0) {
                firstChecksum = checksum.applyAsLong(state);
            } else if (run == 1 && checksum.applyAsLong(state) != firstChecksum) {
                throw new Error(name + " is not deterministic");
            }
        }
        Collections.sort(times);
        String best = figure(times.get(0));
        String median = figure(times.get(times.size() / 2));
        print(best, median, figure(bestCpu), times.size(), hex(firstChecksum));
    }

    /** Prints the growth of the live heap during the body. */
    <S> void bytes(S state, Consumer<S> body, ToLongFunction<S> checksum) {
        long before = liveHeap();
        body.accept(state);
        long growth = liveHeap() - before;
        print(figure(growth), NONE, NONE, 1, hex(checksum.applyAsLong(state)));
    }

    /** The serial collector leaves some garbage except on every fourth full collection. */
    private static long liveHeap() {
        long least = Long.MAX_VALUE;
        for (int i = 0; i < 5; i++) {
            System.gc();
            long used = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
            least = Math.min(least, used);
        }
        return least;
    }

    /** A total, for each operation. */
    String figure(long total) {
        return String.format(Locale.ROOT, "%.2f", (double) total / operations);
    }

    static String hex(long checksum) {
        return String.format("%016x", checksum);
    }

    void print(String best, String median, String bestCpu, int runs, String checksum) {
        System.out.printf(Locale.ROOT, "%s\t%s\t%d\t%d\t%s\t%s\t%s\t%d\t%s%n",
                jit, name, n, operations, best, median, bestCpu, runs, checksum);
    }
}
