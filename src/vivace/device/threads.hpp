#pragma once

// The host's threads. A loop ends when its pieces are done, not when every thread has turned up, and a thread that
// waits offers its core to others. So two programs on the same cores take about as long as one after the other.
// OpenMP has a barrier for all threads after each loop, where those that spin keep out the one that they wait for.

#include <array>
#include <atomic>
#include <cstddef>

namespace vivace {

/// A function of a piece's number, which must not throw. It refers to its callable, and so must not outlive that.
class PieceWork {
public:
    PieceWork() = default;
    template <class Work>
    explicit PieceWork(const Work& work)
        : work_(&work), call_([](const void* own, std::size_t piece) { (*static_cast<const Work*>(own))(piece); }) {}

    void operator()(std::size_t piece) const noexcept { call_(work_, piece); }

private:
    const void* work_ = nullptr;
    void (*call_)(const void*, std::size_t) = nullptr;
};

/// How many of so many threads the caller can have, itself among them. Within a piece that is 1.
int available_threads(int wanted);

/// Does all pieces on at most so many threads. Each begins with its own stretch of them, which keeps its data in its
/// cache from loop to loop, and then helps the others. As many pieces as are available threads may wait for each other.
void run_pieces(int threads, std::size_t pieces, PieceWork work);

/// Likewise, a function of a range of elements.
class RangeWork {
public:
    template <class Work>
    explicit RangeWork(const Work& work)
        : work_(&work), call_([](const void* own, std::size_t first, std::size_t end) {
              (*static_cast<const Work*>(own))(first, end);
          }) {}

    void operator()(std::size_t first, std::size_t end) const noexcept { call_(work_, first, end); }

private:
    const void* work_;
    void (*call_)(const void*, std::size_t, std::size_t);
};

/// Cuts `count` elements into pieces of at least `grain`, and does those.
void run_ranges(int threads, std::size_t count, std::size_t grain, RangeWork work);

/// A loop that is run again and again. It times itself now and then, and takes only as many threads as each have some
/// microseconds of work: so a small case gains from cores where its kernels are heavy, and never loses by them.
class RepeatedLoop {
public:
    void run(int threads, std::size_t count, RangeWork work);

private:
    struct Record {
        std::size_t grain = 0;
        unsigned calls = 0;
    };
    std::array<Record, 32> by_size_{};
};

class Barrier {
public:
    explicit Barrier(int threads) : threads_(threads) {}
    void arrive_and_wait();

private:
    const int threads_;
    std::atomic<int> arrived_ = 0;
    alignas(64) std::atomic<unsigned> phase_ = 0;
};

}  // namespace vivace
