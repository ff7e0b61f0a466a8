#include "vivace/models/proliferation/lineages/in_batches.hpp"

#include <vector>

#include "vivace/device/lane_tools.hpp"
#include "vivace/models/proliferation/branching/population_model.hpp"

namespace vivace::proliferation {
namespace {

template <class Real> class BatchTraversal {
public:
    BatchTraversal(const LineageLaunch<Real>& launch, std::size_t chunk)
        : launch_(launch), share_(launch.share(chunk)) {}

    void grow() {
        const FounderRows& rows = launch_.rows;
        if (share_.first == share_.end) return;
        std::uint32_t row = rows.row_of(share_.first);
        const std::uint32_t base = rows.first_counter[row];
        tally_.resize(rows.first_counter[rows.row_of(share_.end - 1) + 1] - base);
        for (std::uint64_t first = share_.first; first < share_.end; first += width) {
            Cells founders{};
            for (int lane = 0; lane < width; ++lane) {
                const auto founder = static_cast<std::uint32_t>(std::min<std::uint64_t>(first + lane, share_.end - 1));
                while (rows.first_founder[row + 1] <= founder) ++row;
                founders.founder.raw[lane] = founder;
                founders.counter.raw[lane] = rows.first_counter[row] - base;
                founders.last_counter.raw[lane] = rows.first_counter[row + 1] - 1 - base;
            }
            add_founders(founders, share_.end - first);
            while (size_ >= burst * width) divide();
        }
        while (size_ > 0) divide();
        for (std::size_t i = 0; i < tally_.size(); ++i) {
            if (tally_[i] > 0) atomic_add(share_.counts[base + i], tally_[i]);
        }
    }

private:
    static constexpr int width = simd_width<float>;
    static constexpr std::size_t burst = 4;  // batches divided together, whose long chains of arithmetic overlap
    // Each generation leaves at most one burst of sisters on the stack.
    static constexpr std::size_t capacity = (deepest_generation + 4) * burst * width;
    using Cell = typename Lineage<Real>::template Cell<width>;

    struct Cells {
        Words<width> founder, node_low, node_high, counter, last_counter;
    };

    static Words<width> lane_numbers() {
        return Words<width>::from(simd::generate<typename Words<width>::Raw>([](int lane) { return lane; }));
    }

    void add_founders(Cells cells, std::uint64_t count) {
        const Lineage<Real>& lineage = share_.lineage;
        const auto words = lineage.template draw<width>(cells.founder, 0, 0);
        cells.node_low = 1;
        count_or_push(cells,
                      lineage.founder(cells.founder, words, lineage.first(words[1], launch_.tables),
                                      lineage.cycle(words[2], launch_.tables), launch_.tables),
                      count);
    }

    void divide() {
        const Lineage<Real>& lineage = share_.lineage;
        const std::size_t count = std::min(size_, burst * width);
        size_ -= count;
        struct Division {
            Cells cells;
            Batch<Real, width> time_left;
            std::array<Words<width>, 4> words;
            std::array<Batch<Real, width>, 2> cycles;
        };
        std::array<Division, burst> divisions;
        const std::size_t batches = (count + width - 1) / width;
        for (std::size_t b = 0; b < batches; ++b) {
            const auto top = [&](auto& field) { return load(View(field.data()), Lanes<width>{size_ + b * width}); };
            auto& [cells, time_left, words, cycles] = divisions[b];
            cells = {top(founder_), top(node_low_), top(node_high_), top(counter_), top(last_counter_)};
            time_left = top(time_left_);
            words = lineage.draw(cells.founder, cells.node_low, cells.node_high);
        }
        for (std::size_t i = 0; i < 2 * batches; ++i)
            divisions[i / 2].cycles[i % 2] = lineage.cycle(divisions[i / 2].words[i % 2], launch_.tables);
        for (std::size_t i = 0; i < 2 * batches; ++i) {
            const auto& [cells, time_left, words, cycles] = divisions[i / 2];
            count_or_push({cells.founder, cells.node_low << 1 | i % 2, cells.node_high << 1 | cells.node_low >> 31,
                           cells.counter + 1, cells.last_counter},
                          lineage.daughter(time_left, cycles[i % 2], words[2 + i % 2]), count - i / 2 * width);
        }
    }

    /// Counts those of the first `count` cells that last to the end, and stacks those whose daughters will be seen.
    VIVACE_INLINE void count_or_push(const Cells& cells, const Cell& cell, std::uint64_t count) {
        using Truth = typename Words<width>::Truth;
        const Truth lives = Truth(cell.lives) & (lane_numbers() < std::min<std::uint64_t>(count, width));
        const Truth rests = cell.time_left < 0;
        std::array<std::uint32_t, width> counters;
        const int resting = store_packed(lives & rests, View(counters.data()), cells.counter);
        for (int i = 0; i < resting; ++i) ++tally_[counters[i]];

        const Truth divides = lives & !rests & (cells.counter < cells.last_counter);
        const auto push = [&](auto& field, const auto& values) {
            return store_packed(divides, View(field.data() + size_), values);
        };
        push(founder_, cells.founder);
        push(node_low_, cells.node_low);
        push(node_high_, cells.node_high);
        push(counter_, cells.counter);
        push(last_counter_, cells.last_counter);
        size_ += push(time_left_, cell.time_left);
    }

    const LineageLaunch<Real>& launch_;
    const typename LineageLaunch<Real>::Share share_;
    std::vector<std::uint64_t> tally_;
    std::size_t size_ = 0;
    std::array<std::uint32_t, capacity> founder_{}, node_low_{}, node_high_{}, counter_{}, last_counter_{};
    std::array<Real, capacity> time_left_{};
};

}  // namespace

template <class Real> void grow_in_batches(const LineageLaunch<Real>& launch, std::size_t chunk) {
    BatchTraversal<Real>(launch, chunk).grow();
}
template void grow_in_batches(const LineageLaunch<float>&, std::size_t);
template void grow_in_batches(const LineageLaunch<double>&, std::size_t);

}  // namespace vivace::proliferation
