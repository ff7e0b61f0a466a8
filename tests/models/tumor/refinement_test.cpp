// The model on blocks, against itself on the uniform grid of their finest spacing.

#include "models/tumor/trial.hpp"
#include "vivace/comm/collectives.hpp"
#include "vivace/engine/state/snapshot.hpp"

namespace vivace::tumor {
namespace {

using TumorBlocks = test::BackendTest;

std::size_t blocks_of(const Trial& trial) { return all_sum(test::world(), trial.simulation->arrays().back().shape[0]); }

void expect_as_uniform(const Context& context, const std::string& keys, int levels, double day, double ledger) {
    const Trial blocks(context, fmt::format("{}\nrefinement.levels = {}", keys, levels));
    const auto row = blocks.on_day(day);
    const auto expected = Trial(context, keys).on_day(day);
    for (const std::string name :
         {"viable", "dead", "radius_axis", "radius_diagonal", "oxygen_min", "blood_in_tumor"}) {
        EXPECT_NEAR(recorded(name, row.at(name) / expected.at(name)), 1, 0.01) << name;
    }
    EXPECT_LT(recorded("ledger_error", row.at("ledger_error")), ledger);
    EXPECT_GT(row.at("fraction_min"), -1e-5);
}

TEST_P(TumorBlocks, TheFastPathKeepsTheUniformGridsVolumesAndItsLedger) {
    expect_as_uniform(context(), corner(2, 128, 0.04) + square_tumor, 3, 5, 1e-4);
}

TEST_P(TumorBlocks, NothingIsLostAcrossSeams) {
    // So high a threshold lets the dead core coarsen, and tumor cross from level to level.
    const Trial trial(context(), reference + corner(2, 128, 0.04) +
                                     "initial.ball = { center = [0, 0], radius = 2.2 }\nnumerics.tolerance = 1e-10\n"
                                     "refinement = { levels = 2, threshold = 0.05 }");
    const auto row = trial.on_day(0.3);
    EXPECT_LT(recorded("ledger_error", row.at("ledger_error")), 1e-10);
    EXPECT_GT(row.at("fraction_min"), -1e-9);
}

TEST_P(TumorBlocks, SlowTheCubeMatchesInABoxTwiceAsWide) {
    expect_as_uniform(context(), corner(3, 128, 0.04) + cubic_tumor, 3, 10, 1e-4);
}

/// Blocks cut short by walls, mixed walls and every therapy.
const std::string ragged = R"(
    time.end = 1
    grid = { cells = [76, 36, 44], low = ["open", "mirror", "open"] }
    refinement.levels = 2
    initial = { ball = { center = [0.5, 0, 0.6], radius = 0.2 }, dead = 0.1 }
    interface.cross_width = 0.005
    immune.recruitment = 1
    radiation.fractions = [{ time = 0.05, dose = 2 }]
    drug = [{ name = "a", concentration = 0.1 }]
)";

TEST_P(TumorBlocks, EveryBackendGivesTheSameBits) {
    for (const std::string& accuracy : {reference, std::string()}) {
        const Trial here(context(), accuracy + ragged);
        const Trial plain(plain_context(), accuracy + ragged);
        EXPECT_EQ(here.on_day(0.1), plain.on_day(0.1));
        EXPECT_EQ(state_hash(*here.simulation, test::world(), device()),
                  state_hash(*plain.simulation, serial(), Device::cpu()));
    }
}

TEST_P(TumorBlocks, TheBlocksFollowTheTumorAndAResumeFindsThem) {
    const std::string keys = corner(2, 128, 0.04) + square_tumor + "refinement.levels = 3\ngrowth.mitosis = 1.5";
    const Trial whole(context(), keys);
    const Trial resumed(context(), keys);
    const std::size_t at_first = blocks_of(whole);
    whole.on_day(2.5);
    EXPECT_GT(blocks_of(whole), at_first);
    Snapshot(*whole.simulation).restore(*resumed.simulation);
    EXPECT_EQ(resumed.on_day(3.5), whole.on_day(3.5));
    EXPECT_EQ(state_hash(*resumed.simulation, test::world(), device()),
              state_hash(*whole.simulation, test::world(), device()));
}

TEST_P(TumorBlocks, AGridThatCannotBeHalvedIsRefusedWithOneThatCan) {
    EXPECT_THAT(test::message_of([&] { Setting(context(), corner(2, 100, 0.04) + "refinement.levels = 3"); }),
                testing::HasSubstr("grid.cells = [104, 104]"));
}

VIVACE_ON_EVERY_BACKEND(TumorBlocks);

}  // namespace
}  // namespace vivace::tumor
