#include "vivace/device/threads.hpp"

#include <pthread.h>

#include <bit>
#include <memory>
#include <system_error>
#include <thread>
#include <vector>

#include "vivace/core/log.hpp"
#include "vivace/device/intrinsics.hpp"

namespace vivace {
namespace {

/// Waits until a number is no longer `old`: first on the spot, then yielding the core, and at last asleep.
/// Whoever changes the number must notify.
void await_change(const std::atomic<unsigned>& number, unsigned old) {
    constexpr int spins = 400;  // some microseconds
    constexpr double yielding_seconds = 1e-3;
    for (int spin = 0; spin < spins; ++spin) {
        if (number.load(std::memory_order_acquire) != old) return;
        simd::relax();
    }
    for (const Stopwatch clock; clock.seconds() < yielding_seconds; std::this_thread::yield()) {
        if (number.load(std::memory_order_acquire) != old) return;
    }
    number.wait(old);
}

thread_local bool is_within_piece = false;

/// The helpers of one calling thread.
class ThreadPool {
public:
    explicit ThreadPool(int threads) : shares_(threads) {
        try {
            for (int own = 1; own < threads; ++own) helpers_.emplace_back([this, own] { serve(own); });
        } catch (const std::system_error&) {  // the system grants no more, and those that there are will do
        }
    }
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;

    ~ThreadPool() {
        is_closing_ = true;
        announce();
    }

    int wanted() const { return static_cast<int>(shares_.size()); }
    int size() const { return static_cast<int>(helpers_.size()) + 1; }

    void run(int threads, std::size_t pieces, PieceWork work) {
        work_ = work;
        threads_ = threads;
        unfinished_ = static_cast<unsigned>(pieces);
        for (int own = 0; own < threads; ++own) {
            Share& share = shares_[own];
            share.end = pieces * (own + 1) / threads;
            share.left.store(static_cast<int>(share.end - pieces * own / threads), std::memory_order_release);
        }
        announce();
        is_within_piece = true;
        take_pieces(0);
        is_within_piece = false;
        for (unsigned left = 0; (left = unfinished_.load()) > 0;) await_change(unfinished_, left);
    }

private:
    /// Whoever lowers `left` has a piece of the loop under way, and may then read `end` and the work.
    struct alignas(64) Share {
        std::atomic<int> left = 0;
        std::size_t end = 0;
    };

    void announce() {
        ++loops_;
        loops_.notify_all();
    }

    void serve(int own) {
        is_within_piece = true;
        for (unsigned seen = 0; !is_closing_;) {
            await_change(loops_, seen);
            seen = loops_;
            take_pieces(own);
        }
    }

    /// Whether the loop is still under way after a moment. Taking from others costs them their caches, so it is for
    /// uneven work and for threads that have lost their core.
    bool is_late() const {
        constexpr int spins = 256;  // some microseconds
        const unsigned loop = loops_.load(std::memory_order_relaxed);
        for (int spin = 0; spin < spins; ++spin) {
            if (unfinished_.load(std::memory_order_relaxed) == 0 || loops_.load(std::memory_order_relaxed) != loop)
                return false;
            simd::relax();
        }
        return true;
    }

    void take_pieces(int own) {
        const int threads = threads_;
        for (int offset = 0; offset < threads && own < threads; ++offset) {
            unsigned done = 0;
            Share& share = shares_[(own + offset) % threads];
            for (int left = share.left.load(std::memory_order_relaxed); left > 0;) {
                if (!share.left.compare_exchange_weak(left, left - 1)) continue;
                work_(share.end - left);
                ++done;
                --left;
            }
            if (done > 0 && (unfinished_ -= done) == 0) return unfinished_.notify_one();
            if (offset == 0 && !is_late()) return;
        }
    }

    std::vector<Share> shares_;
    alignas(64) std::atomic<unsigned> loops_ = 0;
    std::atomic<int> threads_ = 0;
    std::atomic<bool> is_closing_ = false;
    PieceWork work_;
    alignas(64) std::atomic<unsigned> unfinished_ = 0;
    std::vector<std::jthread> helpers_;  // last, so that they end first
};

thread_local std::unique_ptr<ThreadPool> own_pool;

}  // namespace

int available_threads(int wanted) {
    if (wanted < 2 || is_within_piece) return 1;
    // A forked process has none of its parent's helpers to use, or to end.
    [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, [] { std::ignore = own_pool.release(); });
    if (!own_pool || own_pool->wanted() < wanted) {
        own_pool.reset();
        own_pool = std::make_unique<ThreadPool>(wanted);
    }
    return std::min(wanted, own_pool->size());
}

void run_pieces(int threads, std::size_t pieces, PieceWork work) {
    const auto used = static_cast<int>(std::min<std::size_t>(available_threads(threads), pieces));
    if (used > 1) return own_pool->run(used, pieces, work);
    for (std::size_t piece = 0; piece < pieces; ++piece) work(piece);
}

void run_ranges(int threads, std::size_t count, std::size_t grain, RangeWork work) {
    const std::size_t used = std::min(static_cast<std::size_t>(threads), count / grain);
    if (used < 2) return work(0, count);
    // Several pieces a thread, taken as they come: the cost of an element may vary a lot.
    const std::size_t pieces = used * std::min<std::size_t>(count / grain / used, 8);
    const auto run = [=](std::size_t piece) { work(count * piece / pieces, count * (piece + 1) / pieces); };
    run_pieces(threads, pieces, PieceWork(run));
}

void RepeatedLoop::run(int threads, std::size_t count, RangeWork work) {
    constexpr double worthwhile = 4e-6;  // seconds
    constexpr unsigned timed_every = 64;
    if (threads < 2 || count < 2) return work(0, count);
    Record& record = by_size_.at(std::min<std::size_t>(std::bit_width(count), by_size_.size() - 1));
    const unsigned call = record.calls++;
    if (call > 2 && call % timed_every != 0) return run_ranges(threads, count, record.grain, work);
    std::atomic<double> seconds = 0;
    const auto timed = [&](std::size_t first, std::size_t end) {
        const Stopwatch clock;
        work(first, end);
        seconds += clock.seconds();
    };
    run_ranges(threads, count, call == 0 ? count / (8 * threads) + 1 : record.grain, RangeWork(timed));
    const double all = static_cast<double>(count);
    record.grain = static_cast<std::size_t>(std::clamp(worthwhile / seconds * all, 1.0, all));
}

void Barrier::arrive_and_wait() {
    const unsigned phase = phase_;
    if (++arrived_ < threads_) return await_change(phase_, phase);
    arrived_ = 0;
    ++phase_;
    phase_.notify_all();
}

}  // namespace vivace
