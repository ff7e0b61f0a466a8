#include "support.hpp"
#include "vivace/device/buffer.hpp"

namespace vivace::test {
namespace {

TEST(ViewDeathTest, ChecksItsBoundsInADebugBuild) {
#ifndef VIVACE_CHECK_BOUNDS
    static_assert(sizeof(View<float>) == sizeof(float*));
    GTEST_SKIP() << "this is no debug build";
#else
    testing::GTEST_FLAG(death_test_style) = "threadsafe";
    Buffer<float> buffer(Device::cpu(), 10);
    const View<const float> view = buffer.view() + 4;
    constexpr std::size_t last = 5 + Buffer<float>::padding;
    EXPECT_EQ(view[last], 0);
    EXPECT_DEATH(view[last + 1], "is_in_bounds");
    EXPECT_DEATH(load(view, Lanes<simd_width<float>>{last}), "is_in_bounds");
    EXPECT_DEATH(gather(view, Batch<std::int32_t, simd_width<float>>(-5)), "is_in_bounds");
#endif
}

}  // namespace
}  // namespace vivace::test
