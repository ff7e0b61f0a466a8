#include "vivace/comm/partition.hpp"

#include "support.hpp"

namespace vivace::test {
namespace {

TEST(Partition, BoxesTileTheGridAndSurviveTwoHalvings) {
    const Box whole{{}, {50, 37, 61}};
    for (int ranks = 1; ranks <= 16; ++ranks) {
        const Partition partition(whole.end, ranks);
        std::vector<int> owners(whole.size());
        for (int rank = 0; rank < ranks; ++rank) {
            EXPECT_GT(partition.box(rank).size(), 0);
            partition.box(rank).each([&](const Int3& p) { ++owners[whole.number(p)]; });
        }
        EXPECT_EQ(std::ranges::count(owners, 1), whole.size());
        EXPECT_TRUE(partition.can_halve() && partition.halved().can_halve());
    }
}

TEST(Partition, AGridTooSmallForTheRanksIsRefused) {
    EXPECT_THAT(message_of([] { return Partition({8, 8, 1}, 5); }), testing::HasSubstr("Use fewer ranks"));
}

}  // namespace
}  // namespace vivace::test
