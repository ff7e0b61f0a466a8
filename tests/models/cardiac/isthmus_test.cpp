#include "vivace/models/cardiac/tasks/varp/isthmus.hpp"

#include <numbers>

#include "models/cardiac/fixture.hpp"

namespace vivace::cardiac {
namespace {

/// A square frame, whose left side is 2 mm wide. The others have 4 mm or more.
Prepared frame_of(const std::string& mesh, const std::string& scheme, const std::string& more = "") {
    static Log log;
    return {fmt::format("mesh = {{ {} }}\nnumerics.scheme = '{}'\ntime.end = 1\n"
                        "lesion = [{{ box = {{ min = [2.01, 4.01, -1], max = [13.99, 15.99, 9] }} }}, {}]",
                        mesh, scheme, more),
            {Device::cpu(2), serial(), log}};
}

std::vector<float> phases_in(const Discretization& tissue, double (*turns_at)(const Vec3&)) {
    return tabulate(Device::cpu(), tissue.unknowns(), [&](std::size_t unknown) {
        const double turns = turns_at(tissue.positions()[unknown]);
        return static_cast<float>(400 * (turns - std::floor(turns)));
    });
}

double round_the_frame(const Vec3& at) { return std::atan2(at[1] - 10, at[0] - 8) / (2 * std::numbers::pi) + 0.3; }

TEST(CardiacIsthmus, IsTheNarrowSideOfAFrame) {
    for (const auto& [mesh, scheme, area, tolerance] :
         {std::tuple{"box = [20, 20, 1.5], spacing = 0.5", "fv", 3.0, 1e-9},
          {"box = [20, 20, 2.5], spacing = 0.25", "fv", 5, 0.1},  // in clumps
          {"box = [20, 20, 1.5], spacing = 0.25", "fem", 3, 0.2},
          {"box = [20, 20], spacing = 0.25", "fem", 2, 0.2}}) {
        const Prepared frame = frame_of(mesh, scheme);
        const auto found = find_isthmuses(frame.tissue(), phases_in(frame.tissue(), round_the_frame), 400, 40);
        ASSERT_EQ(found.size(), 1);
        const Isthmus& isthmus = found[0];
        EXPECT_NEAR(isthmus.area, area, tolerance * area) << mesh << scheme;
        const Bounds around = bounds_of(isthmus.points);
        EXPECT_LE(around.high[0], 2.01);
        EXPECT_LT(around.high[1] - around.low[1], 2);
    }
}

TEST(CardiacIsthmus, ParallelChannelsAreEachCut) {
    const Prepared frame =
        frame_of("box = [20, 20, 0.25], spacing = 0.25", "fv", "{ box = { min = [0.5, 8, -1], max = [1.5, 12, 9] } }");
    const auto found = find_isthmuses(frame.tissue(), phases_in(frame.tissue(), round_the_frame), 400, 40);
    ASSERT_EQ(found.size(), 2);
    for (const Isthmus& isthmus : found) EXPECT_NEAR(isthmus.area, 0.5 * 0.25, 1e-9);
}

TEST(CardiacIsthmus, IsEmptyWithoutAWayRound) {
    const Prepared frame = frame_of("box = [20, 20], spacing = 0.5", "fem");
    const auto plane_waves = [](const Vec3& at) { return at[0] / 12; };
    EXPECT_THAT(find_isthmuses(frame.tissue(), phases_in(frame.tissue(), plane_waves), 400, 40), testing::IsEmpty());
    const auto blocked = [](const Vec3& at) { return 0.8 * round_the_frame(at); };
    EXPECT_THAT(find_isthmuses(frame.tissue(), phases_in(frame.tissue(), blocked), 400, 40), testing::IsEmpty());
}

}  // namespace
}  // namespace vivace::cardiac
