package benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Divides requests among threads. The first thread takes a share too. */
final class Team {
    interface Server {
        int serve(int thread, int first, int end);
    }

    private Team() {}

    /** Returns the sum of what the threads return. */
    static int shareOut(int threads, int requests, Server server) throws Throwable {
        List<FutureTask<Integer>> shares = new ArrayList<>();
        for (int next = 0; next < threads; next++) {
            int thread = next, first = (int) ((long) requests * thread / threads);
            int end = (int) ((long) requests * (thread + 1) / threads);
            shares.add(new FutureTask<>(() -> server.serve(thread, first, end)));
            if (thread > 0)
                new Thread(shares.get(thread)).start();
        }
        shares.get(0).run();
        int sum = 0;
        try {
            for (FutureTask<Integer> share : shares)
                sum += share.get();
        } catch (ExecutionException failure) {
            throw failure.getCause();
        }
        return sum;
    }
}
