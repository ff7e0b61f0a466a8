#pragma once

#include "vivace/device/buckets.hpp"

namespace vivace::agents {

/// A list that a kernel appends to, in any order. What does not fit is counted, so that it can be tried again.
template <class T> struct Appender {
    View<T> items;
    std::int64_t* count;
    std::int64_t room;
    VIVACE_INLINE void add(const T& item) const {
        if (const std::int64_t place = atomic_add(*count, 1); place < room) items[place] = item;
    }
};

template <class T> class GrowingList {
public:
    explicit GrowingList(Device device) : items_(device, 0), count_(device, 1) {}

    /// Calls `run(appender)` until all fits, and returns how many there are.
    template <class Run> std::size_t fill(const Run& run) {
        for (;;) {
            count_.zero();
            run(Appender<T>{.items = items_.view(),
                            .count = count_.view().data(),
                            .room = static_cast<std::int64_t>(items_.size())});
            const auto count = static_cast<std::size_t>(count_.download()[0]);
            if (count <= items_.size()) return count;
            make_room(items_, count_.device(), count);
        }
    }
    const Buffer<T>& items() const { return items_; }

private:
    Buffer<T> items_;
    Buffer<std::int64_t> count_;
};

}  // namespace vivace::agents
