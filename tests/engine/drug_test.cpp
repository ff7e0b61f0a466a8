#include "vivace/engine/case/drug.hpp"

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

TEST(Drug, ItsCourseShowsEveryPeakAndItsDecay) {
    Drug drug;
    drug.half_life = 0.02;
    for (int day = 3; day < 40; ++day) drug.doses.push_back({.time = day + 0.123, .concentration = 7});
    const std::vector<Drug::Sample> course = drug.course(365);
    EXPECT_TRUE(std::ranges::is_sorted(course, {}, &Drug::Sample::time));
    EXPECT_EQ(std::ranges::count_if(course, [](const auto& sample) { return sample.concentration > 6.99; }), 2 * 37);
    double area = 0;
    for (std::size_t i = 1; i < course.size(); ++i)
        area += (course[i].time - course[i - 1].time) * (course[i].concentration + course[i - 1].concentration) / 2;
    EXPECT_NEAR(area / (365 * drug.mean_level(0, 365)), 1, 0.04);
}

TEST(Drug, WhatComesAfterTheEndIsWarnedOf) {
    std::vector<Drug> drugs(3);
    drugs[0].name = "early";
    drugs[0].doses = {{.time = 1.9, .concentration = 1, .duration = 5}};
    drugs[1].name = "late";
    drugs[1].doses = {
        {.time = 1, .concentration = 1}, {.time = 24, .concentration = 1}, {.time = 2, .concentration = 1}};
    drugs[2].name = "tabled";
    drugs[2].table = {{0, 0}, {3, 0}, {4, 1}};
    Log log;
    warn_of_late_doses(drugs, 2, log);
    EXPECT_THAT(log.warnings(), testing::ElementsAre(testing::HasSubstr("late on day 2 or later is not given"),
                                                     testing::HasSubstr("tabled on day 3 is not given")));
}

}  // namespace
}  // namespace vivace::test
