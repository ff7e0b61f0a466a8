#include <csignal>

#include "models/cardiac/fixture.hpp"
#include "vivace/engine/context/stop_token.hpp"
#include "vivace/models/cardiac/operator/partition.hpp"

namespace vivace::cardiac {
namespace {

/// Ranks that a launcher has dealt to the hosts in turn: a cut by rank alone would have the network between neighbors.
TEST(CardiacPartition, CutsAmongHostsFirst) {
    Log log;
    const Prepared bar("time.end = 1\nmesh = { box = [12, 2, 2], spacing = 0.25 }", {Device::cpu(), serial(), log});
    const Discretization& tissue = bar.tissue();
    const std::vector hosts{0, 1, 0, 1, 0, 0};
    const std::vector<std::int32_t> owners = owners_of_runs(tissue, 1, hosts);
    double faces_between_hosts = 0;
    for (std::size_t unknown = 0; unknown < owners.size(); ++unknown) {
        tissue.for_neighbors(unknown, [&](std::size_t other) {
            faces_between_hosts += hosts[owners[unknown]] < hosts[owners[other]] ? 1 : 0;
        });
    }
    EXPECT_LT(faces_between_hosts, 1.5 * 2 * 8 * 8);  // one cross-section of the bar
    for (int rank = 0; rank < 6; ++rank)
        EXPECT_NEAR(std::ranges::count(owners, rank), owners.size() / 6.0, 0.01 * owners.size());
}

TEST(CardiacPartition, LeavesTheStopSignalsAsTheyWere) {
    Log log;
    const Prepared bar("time.end = 1\nmesh = { box = [2, 1, 1], spacing = 0.25 }", {Device::cpu(), serial(), log});
    const StopSignals signals({});
    struct sigaction before {};
    struct sigaction after {};
    sigaction(SIGTERM, nullptr, &before);
    owners_of_runs(bar.tissue(), 1, {0, 0});
    sigaction(SIGTERM, nullptr, &after);
    EXPECT_EQ(after.sa_handler, before.sa_handler);
    EXPECT_EQ(after.sa_flags, before.sa_flags);
}

}  // namespace
}  // namespace vivace::cardiac
