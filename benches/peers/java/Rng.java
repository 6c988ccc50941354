/** The generator of workloads.md. */
final class Rng {
    private long state = 1;

    long next() {
        state = state * 6364136223846793005L + 1442695040888963407L;
        return state >>> 33;
    }

    int below(int limit) {
        return (int) (next() % limit);
    }

    /** One of the 64 indices before this one. */
    int near(int index) {
        return index - 1 - (int) (next() & 63);
    }
}
