#include "vivace/device/buckets.hpp"

namespace vivace {

void Buckets::scan(View<std::int32_t> values, std::size_t count, View<std::int32_t> scratch) const {
    const std::size_t chunks = (count + buckets::chunk - 1) / buckets::chunk;
    for_each(device_, chunks, buckets::ScanChunk{values, scratch, count});
    if (chunks == 1) return;
    scan(scratch, chunks, scratch + chunks);
    for_each(device_, count, buckets::AddSums{values, scratch});
}

void Buckets::accumulate(View<std::int32_t> values, std::size_t count) {
    make_room(sums_, device_, count / (buckets::chunk - 1) + 16);
    scan(values, count, sums_.view());
}

void Buckets::sort(View<const std::uint32_t> keys, std::size_t items, std::size_t buckets) {
    make_room(start_, device_, buckets + 1);
    make_room(place_, device_, items);
    make_room(order_, device_, items);
    for_each(device_, buckets + 1, buckets::Clear{start_.view()});
    for_each(device_, items, buckets::Count{keys, start_.view(), place_.view()});
    accumulate(start_.view(), buckets + 1);
    for_each(device_, items, buckets::Scatter{keys, start_.view(), place_.view(), order_.view()});
}

}  // namespace vivace
