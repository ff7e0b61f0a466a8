#pragma once

// Prefix sums and a counting sort, on any device.

#include "vivace/device/buffer.hpp"
#include "vivace/device/for_each.hpp"

namespace vivace {

/// Room to grow: an eighth more, but of very many elements, which may fill the memory, little over a sixty-fourth.
constexpr std::size_t with_spare(std::size_t size) { return size + std::min(size / 8, size / 64 + 1'000'000); }

/// Makes sure of room for `size` elements, with some to spare. A buffer that grows loses its content.
template <class T>
void make_room(Buffer<T>& buffer, Device device, std::size_t size, Memory::Place place = Memory::Place::device) {
    if (buffer.size() >= size && buffer.view().data() != nullptr) return;
    buffer = {};
    buffer = {device, with_spare(size), place};
}

/// Groups items by a small whole number. Their order within a bucket is left to chance.
class Buckets {
public:
    explicit Buckets(Device device) : device_(device) {}

    /// Every key is below `buckets`.
    void sort(View<const std::uint32_t> keys, std::size_t items, std::size_t buckets);

    /// Replaces each value by the sum of those before it.
    void accumulate(View<std::int32_t> values, std::size_t count);

    /// Bucket b holds the items order()[start()[b]] up to, but without, order()[start()[b + 1]].
    View<const std::int32_t> start() const { return start_.view(); }
    View<const std::int32_t> order() const { return order_.view(); }
    std::size_t items_before(std::size_t bucket) const { return start_.download(bucket, 1)[0]; }

private:
    void scan(View<std::int32_t> values, std::size_t count, View<std::int32_t> scratch) const;

    Device device_;
    Buffer<std::int32_t> start_, sums_, place_, order_;
};

namespace buckets {

inline constexpr std::size_t chunk = 32;

struct Clear {
    View<std::int32_t> counts;
    VIVACE_INLINE void operator()(std::size_t i) const { counts[i] = 0; }
};

struct Count {
    View<const std::uint32_t> keys;
    View<std::int32_t> counts, place;
    VIVACE_INLINE void operator()(std::size_t i) const { place[i] = atomic_add(counts[keys[i]], 1); }
};

/// Replaces each value of a chunk by the sum of those before it, and keeps the chunk's sum.
struct ScanChunk {
    View<std::int32_t> values, sums;
    std::size_t count;
    VIVACE_INLINE void operator()(std::size_t part) const {
        std::int32_t sum = 0;
        for (std::size_t i = part * chunk; i < (part + 1) * chunk && i < count; ++i) {
            const std::int32_t value = values[i];
            values[i] = sum;
            sum += value;
        }
        sums[part] = sum;
    }
};

struct AddSums {
    View<std::int32_t> values;
    View<const std::int32_t> sums;
    VIVACE_INLINE void operator()(std::size_t i) const { values[i] += sums[i / chunk]; }
};

struct Scatter {
    View<const std::uint32_t> keys;
    View<const std::int32_t> start, place;
    View<std::int32_t> order;
    VIVACE_INLINE void operator()(std::size_t i) const {
        order[start[keys[i]] + place[i]] = static_cast<std::int32_t>(i);
    }
};

}  // namespace buckets
}  // namespace vivace
