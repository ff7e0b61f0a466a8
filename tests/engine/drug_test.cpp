#include "vivace/engine/drug.hpp"

#include <cmath>

#include "support.hpp"

namespace vivace::test {
namespace {

TEST(Drug, ADoseExposesAlikeAsABolusAndAsAnInfusion) {
    for (const double duration : {0.0, 0.7}) {
        Drug drug;
        drug.doses = {{1, 3, duration}};
        double area = 0;
        for (int step = 0; step < 800; ++step) area += 0.05 * drug.mean_level(0.05 * step, 0.05 * (step + 1));
        EXPECT_NEAR(area, 3 * drug.half_life / std::log(2), 1e-12);
        EXPECT_EQ(drug.level(0.99), 0);
        EXPECT_NEAR(drug.level(2.5), drug.level(2) / 2, 1e-15);
        EXPECT_NEAR(drug.mean_level(1.3, 1.3001), drug.level(1.30005), 1e-7);
    }
}

TEST(Drug, ATableIsJoinedByLinesAndAddsToAConstant) {
    Drug drug;
    drug.concentration = 1;
    drug.table = {{1, 0}, {2, 4}, {4, 2}};
    EXPECT_DOUBLE_EQ(drug.level(3), 4);
    EXPECT_DOUBLE_EQ(drug.level(5), 1);
    EXPECT_DOUBLE_EQ(drug.mean_level(0, 8), 1 + (2 + 6) / 8.0);
}

}  // namespace
}  // namespace vivace::test
