#include "support.hpp"
#include "vivace/comm/collectives.hpp"
#include "vivace/comm/halo.hpp"

namespace vivace::test {
namespace {

using Ranks = BackendTest;

TEST_P(Ranks, JoinListsOfUnequalLength) {
    std::vector<int> expected;
    for (int rank = 0; rank < world().size(); ++rank) expected.insert(expected.end(), rank, rank);
    const std::vector<int> own(world().rank(), world().rank());
    EXPECT_EQ(all_join(world(), own), expected);
    EXPECT_EQ(join_on_root(world(), own), world().is_root() ? expected : std::vector<int>());
    EXPECT_EQ(broadcast(world(), std::vector{world().rank() + 5}), std::vector{5});
}

TEST_P(Ranks, SplitIntoGroups) {
    const int parity = world().rank() % 2;
    EXPECT_EQ(all_sum(*world().split(parity), 1), (world().size() + 1 - parity) / 2);
}

TEST_P(Ranks, OneRanksErrorReachesAll) {
    const auto fail_on_last = [] {
        if (world().rank() + 1 == world().size()) throw NumericalError("only here");
    };
    EXPECT_EQ(message_of<NumericalError>([&] { fail_together(world(), fail_on_last); }), "only here");
}

TEST_P(Ranks, HalosPassAroundARing) {
    const int rank = world().rank();
    const int before = (rank + world().size() - 1) % world().size();
    Buffer<double> values(device(), std::vector<double>{10.0 + rank, 20.0 + rank, 0, 0});
    Halo<double> halo(device(), world(), {{(rank + 1) % world().size(), {1, 0}, {}}, {before, {}, {2, 3}}});
    halo.begin(values.view());
    halo.end(values.view());
    EXPECT_EQ(values.download(2, 2), (std::vector{20.0 + before, 10.0 + before}));
}

VIVACE_ON_EVERY_BACKEND(Ranks);

}  // namespace
}  // namespace vivace::test
