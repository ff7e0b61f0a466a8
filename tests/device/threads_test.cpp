#include "vivace/device/threads.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "support.hpp"

namespace vivace::test {
namespace {

TEST(Threads, DoEveryPieceOnceInLoopAfterLoop) {
    const auto loops = [] {
        for (int loop = 0; loop < 3000; ++loop) {
            std::vector<int> calls(loop % 70);
            const auto count = [&](std::size_t piece) { ++calls[piece]; };
            run_pieces(1 + loop % 5, calls.size(), PieceWork(count));
            ASSERT_THAT(calls, testing::Each(1));
            if (loop % 1000 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));  // until the helpers sleep
        }
    };
    const std::jthread other(loops);
    loops();
}

TEST(Threads, ALoopWithinAPieceStaysOnItsThread) {
    std::vector<int> granted(8);
    const auto ask = [&](std::size_t piece) { granted[piece] = available_threads(4); };
    run_pieces(4, granted.size(), PieceWork(ask));
    EXPECT_THAT(granted, testing::Each(1));
}

TEST(Threads, ARepeatedLoopCoversItsRangeWhateverGrainItFinds) {
    RepeatedLoop loop;
    for (std::size_t call = 0; call < 2000; ++call) {
        std::vector<int> visits(call * 7919 % 3001);
        const auto visit = [&](std::size_t first, std::size_t end) {
            if (call % 3 == 0) std::this_thread::yield();
            for (std::size_t i = first; i < end; ++i) ++visits[i];
        };
        loop.run(3, visits.size(), RangeWork(visit));
        ASSERT_EQ(std::ranges::count(visits, 1), visits.size());
    }
}

/// Whether every thread, after each barrier, saw that all had come to it.
bool keep_in_step(int threads) {
    Barrier barrier(threads);
    std::atomic<int> arrivals = 0, early = 0;
    const auto member = [&](std::size_t /*rank*/) {
        for (int phase = 1; phase <= 200; ++phase) {
            ++arrivals;
            barrier.arrive_and_wait();
            if (arrivals < phase * threads) ++early;
        }
    };
    run_pieces(threads, threads, PieceWork(member));
    return early == 0 && arrivals == 200 * threads;
}

TEST(Threads, MeetAtBarriersAlsoInAForkedProcess) {
    for (int round = 0; round < 20; ++round) ASSERT_TRUE(keep_in_step(2 + round % 4));
    const pid_t child = fork();
    if (child == 0) std::_Exit(keep_in_step(3) ? 0 : 1);
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace vivace::test
