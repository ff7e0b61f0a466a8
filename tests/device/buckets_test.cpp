#include "vivace/device/buckets.hpp"

#include "support.hpp"
#include "vivace/device/word4.hpp"

namespace vivace {
namespace {

using CountingSort = test::BackendTest;

TEST_P(CountingSort, PutsEveryItemInItsBucket) {
    Buckets buckets(device());
    for (const auto& [items, count] : {std::array<std::size_t, 2>{0, 1}, {5, 31}, {3000, 32}, {3000, 40000}}) {
        std::vector<std::uint32_t> keys(items);
        for (std::size_t i = 0; i < items; ++i) keys[i] = i * i * 7919 % count;
        const Buffer<std::uint32_t> on_device(device(), keys);
        buckets.sort(on_device.view(), items, count);
        Buffer<std::int32_t> copy(device(), items);
        copy.upload({buckets.order().data(), items});
        std::vector<std::int32_t> order = copy.download();
        EXPECT_TRUE(std::ranges::is_sorted(order, {}, [&](std::int32_t i) { return keys[i]; }));
        EXPECT_EQ(buckets.items_before(count / 2),
                  std::ranges::count_if(keys, [half = count / 2](std::uint32_t key) { return key < half; }));
        std::ranges::sort(order);
        EXPECT_EQ(std::ranges::adjacent_find(order), order.end());
    }
}

VIVACE_ON_EVERY_BACKEND(CountingSort);

template <int N> void expect_records_gathered() {
    std::vector<Word4> records;
    for (std::uint32_t i = 0; i < 20; ++i) records.push_back({{i, 100 + i, 200 + i, 300 + i}});
    std::array<std::int32_t, N> index;
    for (int lane = 0; lane < N; ++lane) index[lane] = (7 * lane + 3) % 20;
    const auto words = gather_word4<N>(View<const Word4>(records.data()), index.data());
    for (int k = 0; k < 4 * N; ++k) EXPECT_EQ(words[k / N][k % N], 100 * (k / N) + index[k % N]);
}

TEST(Word4Records, BecomeBatchesAtAnyWidth) {
    expect_records_gathered<1>();
    expect_records_gathered<4>();
    expect_records_gathered<8>();
    expect_records_gathered<16>();
}

}  // namespace
}  // namespace vivace
