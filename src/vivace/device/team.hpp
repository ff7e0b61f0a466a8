#pragma once

// Persistent kernels, for work that comes in phases too short to be a launch each. A team is threads that share
// loops and wait for one another: some of the CPU's, a CUDA block, or a whole CUDA grid.
//
//     struct Relax {
//         static constexpr int most_threads = 1024;  // on a multiprocessor, which caps the kernel's registers
//         template <class Team> VIVACE_INLINE void operator()(const Team& team) const {
//             team.each(count, [&](int i) { ... });
//             team.sync();
//             ...
//         }
//     };
//     run_teams(device, formation, Relax{...});
//
// For CUDA, some .cu file includes launch_teams.cuh and says VIVACE_TEAMS(Relax).

#include <atomic>
#include <utility>

#include "vivace/device/for_each.hpp"

namespace vivace {

/// Teams of `threads` each. On a GPU they are blocks, unless there is one team that is larger than a block.
struct Formation {
    int teams = 1;
    int threads = 1;
};

class HostTeam {
public:
    /// The lanes of the batches that one thread works on.
    template <class T> static constexpr int width = simd_width<T>;

    explicit HostTeam(int number, int rank = 0, int size = 1, Barrier* barrier = nullptr)
        : number_(number), rank_(rank), size_(size), barrier_(barrier) {}

    int number() const { return number_; }
    bool leads() const { return rank_ == 0; }
    /// Whether this thread is the whole team, and so may trade a branch for a plain write that changes nothing.
    bool is_alone() const { return size_ == 1; }

    /// This thread's share of the calls `body(i)`, for i below `count`. The leader's share is the smallest.
    template <class Body> VIVACE_INLINE void each(int count, const Body& body) const {
        const auto edge = [&](int rank) {
            return static_cast<int>(std::int64_t{count} * std::max(rank - busy_, 0) / (size_ - busy_));
        };
        const int first = size_ == 1 ? 0 : edge(rank_);
        const int end = size_ == 1 ? count : edge(rank_ + 1);
        for (int i = first; i < end; ++i) body(i);
    }

    void sync() const {
        if (size_ > 1) barrier_->arrive_and_wait();
    }

    /// Has as many of the first threads as are worth their barriers call `body(crew)`, for loops of `count` elements.
    /// Returns the team with its loops left to the other threads, if there are any.
    template <class Body> VIVACE_INLINE HostTeam delegate(int count, const Body& body) const {
        const bool few = count < 256 * size_;
        if (count > 0 && (!few || leads())) body(few ? HostTeam(number_) : *this);
        HostTeam others = *this;
        others.busy_ = few && size_ > 2 && count > 0 ? 1 : 0;
        return others;
    }

    /// Memory for one crew's own use: quicker than `otherwise`, where the device has such and the bytes fit.
    std::byte* quick_memory(std::size_t /*bytes*/, std::byte* otherwise) const { return otherwise; }

    // These are atomic within the team, and return the value from before.

    template <class T> VIVACE_INLINE T add(T& target, std::type_identity_t<T> value) const {
        return size_ == 1 ? std::exchange(target, target + value) : atomic_add(target, value);
    }
    std::int32_t exchange(std::int32_t& target, std::int32_t value) const {
        return size_ == 1 ? std::exchange(target, value) : std::atomic_ref(target).exchange(value);
    }
    std::int32_t lower(std::int32_t& target, std::int32_t value) const {
        const std::atomic_ref shared(target);
        std::int32_t seen = shared.load();
        while (value < seen && !shared.compare_exchange_weak(seen, value)) {
        }
        return seen;
    }
    /// What another thread may be lowering.
    std::int32_t peek(std::int32_t& target) const { return std::atomic_ref(target).load(std::memory_order_relaxed); }

private:
    int number_, rank_, size_;
    Barrier* barrier_;
    int busy_ = 0;  ///< the first threads, which take no part in loops
};

namespace cuda {
template <class Kernel> void run_teams(Formation formation, const Kernel& kernel);
/// How many of a kernel's threads the GPU holds at once.
template <class Kernel> int resident_threads();
}  // namespace cuda

/// Has every thread of every team call `kernel(team)`.
template <class Kernel> void run_teams(Device device, Formation formation, const Kernel& kernel) {
    if constexpr (cuda::built) {
        if (device.is_gpu()) return cuda::run_teams(formation, kernel);
    }
    const auto run = [&kernel](HostTeam team) __attribute__((noinline, flatten)) { kernel(team); };
    if (formation.threads == 1) {
        return parallel_for(device, formation.teams, [&](std::size_t team) { run(HostTeam(static_cast<int>(team))); });
    }
    const int size = available_threads(formation.threads);
    for (int team = 0; team < formation.teams; ++team) {
        Barrier barrier(size);
        const auto member = [&](std::size_t rank) { run(HostTeam(team, static_cast<int>(rank), size, &barrier)); };
        run_pieces(size, size, PieceWork(member));
    }
}

}  // namespace vivace
