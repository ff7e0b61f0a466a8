#pragma once

#include <limits>
#include <span>

#include "vivace/device/host_loops.hpp"

namespace vivace {

/// Values grouped by a whole number: the elements at each node, or the entries in each column.
template <class T> class Groups {
public:
    Groups() = default;

    /// `pairs_of(item, add)` calls `add(key, value)` for any number of keys below `keys`. Within a group, the values
    /// are in the order of their items.
    ///
    /// Each thread takes a range of keys, so none needs an atomic operation. It skips the blocks of items that have
    /// no key of its own, which are most where items and keys are both in a spatial order.
    template <class Pairs>
    Groups(Device device, std::size_t items, std::size_t keys, const Pairs& pairs_of) : starts_(keys + 2) {
        struct Range {
            std::size_t first = std::numeric_limits<std::size_t>::max(), end = 0;
        };
        const auto in_block = [&](std::size_t block, const auto& add) {
            for (std::size_t i = block * light_grain, end = std::min(i + light_grain, items); i < end; ++i)
                pairs_of(i, add);
        };
        std::vector<Range> ranges((items + light_grain - 1) / light_grain);
        parallel_for(device, ranges.size(), [&](std::size_t block) {
            Range range;
            in_block(block, [&](std::size_t key, const T& /*value*/) {
                range = {std::min(range.first, key), std::max(range.end, key + 1)};
            });
            ranges[block] = range;
        });
        const std::size_t shares = std::min<std::size_t>(device.threads(), ranges.size());
        const auto for_pairs = [&](const auto& visit) {
            parallel_for(device, shares, [&](std::size_t share) {
                const Range own{keys * share / shares, keys * (share + 1) / shares};
                for (std::size_t block = 0; block < ranges.size(); ++block) {
                    if (ranges[block].end <= own.first || ranges[block].first >= own.end) continue;
                    in_block(block, [&](std::size_t key, const T& value) {
                        if (key >= own.first && key < own.end) visit(key, value);
                    });
                }
            });
        };
        // The counts lie two places on, and filling a group then moves its start to where the next one's belongs.
        for_pairs([&](std::size_t key, const T& /*value*/) { ++starts_[key + 2]; });
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        values_.resize(starts_.back());
        for_pairs([&](std::size_t key, const T& value) { values_[starts_[key + 1]++] = value; });
    }

    std::span<const T> operator[](std::size_t key) const {
        return {values_.data() + starts_[key], values_.data() + starts_[key + 1]};
    }

private:
    std::vector<std::size_t> starts_;
    std::vector<T> values_;
};

}  // namespace vivace
