// The whole model against tests/oracles/tumor_mixture.py, whose runs are in reference_runs.csv. That has no elasticity.

#include <sstream>

#include "models/tumor/trial.hpp"
#include "vivace/engine/state/snapshot.hpp"
#include "vivace/io/files.hpp"

namespace vivace::tumor {
namespace {

using TumorRuns = test::BackendTest;

void expect_run(const Context& context, const std::string& name, const std::string& keys, double last_day,
                double share = 0.01) {
    const Trial trial(context, "matrix.elastic_weight = 0\n" + keys);
    double worst = 0;
    std::istringstream table(read_file("tests/data/tumor/reference_runs.csv"));
    for (std::string line; std::getline(table, line);) {
        if (!line.starts_with(name + ",")) continue;
        SCOPED_TRACE(line);
        std::ranges::replace(line, ',', ' ');
        std::istringstream numbers(line.substr(name.size()));
        double day = 0;
        double steps = 0;
        numbers >> day >> steps;
        if (day > last_day) break;
        const auto row = trial.on_day(day);
        EXPECT_NEAR(trial.simulation->steps(), steps, 3 + 0.05 * steps);  // many more would mean a rippling edge
        EXPECT_LT(row.at("ledger_error"), 1e-4);
        EXPECT_GT(row.at("fraction_min"), -1e-5);
        for (const std::string column :
             {"viable", "dead", "matrix_excess", "radius_axis", "radius_diagonal", "oxygen_min", "glucose_min",
              "lactate_max", "ph_min", "matrix_max", "myofibroblast_max", "blood_in_tumor", "lymph_in_tumor",
              "blood_max", "fluid_pressure_max"}) {
            double wanted = 0;
            numbers >> wanted;
            if (share > 0.01 && column != "viable" && !column.starts_with("radius")) continue;
            if (column != "matrix_excess" && wanted != 0)
                worst = std::max(worst, std::abs(row.at(column) / wanted - 1));
            const double floor = column == "matrix_excess" ? 0.005 : 0;
            EXPECT_NEAR(row.at(column), wanted, column == "ph_min" ? 0.01 : std::max(share * std::abs(wanted), floor))
                << column;
        }
    }
    EXPECT_EQ(trial.simulation->time(), last_day);
    recorded(name + (share > 0.01 ? "_coarse" : ""), worst);
}

std::string daily(const std::string& what) {
    std::string list = "[";
    for (int day = 5; day < 10; ++day) list += fmt::format("{{ time = {}, {} }},", day, what);
    return list + "]\n";
}

const std::string quadrant = corner(2, 64, 0.04) + square_tumor;
const std::string small_octant =
    corner(3, 32, 0.08) + cubic_tumor + "interface = { tumor_width = 0.04, matrix_width = 0.04 }\n";

TEST_P(TumorRuns, TheFirstDayMatchesInTwoAndThreeDimensions) {
    expect_run(context(), "R1_immune", reference + quadrant + "immune.recruitment = 1", 1);
    expect_run(context(), "R2", small_octant, 1);
}

TEST_P(TumorRuns, TheFastPathKeepsTheVolumeWithinTwoPercent) { expect_run(context(), "R1", quadrant, 10, 0.02); }

TEST_P(TumorRuns, TheFastPathDoesNotRippleOnAFinerGrid) {
    const Trial trial(context(), corner(2, 128, 0.02) + square_tumor);
    EXPECT_NEAR(trial.on_day(10).at("radius_axis"), 1.502, 0.01);  // the reference's
    EXPECT_LT(trial.simulation->steps(), 240);                     // a ripple shows as short steps
}

TEST_P(TumorRuns, SlowEveryTherapyMatches) {
    const std::string immune = "immune.recruitment = 1\n";
    for (const auto& [name, keys] : std::map<std::string, std::string>{
             {"R1", ""},
             {"R1_noangio", "blood.sprouting = 0"},
             {"R1_drug", "[[drug]]\nname = 'a'\ndoses = " + daily("concentration = 1")},
             {"R1_radio", "radiation.fractions = " + daily("dose = 2")},
             {"R1_immune", immune},
             {"R1_blockade", immune + "immune.blockade = [{ start = 5, end = 15, level = 0.9 }]"}}) {
        expect_run(context(), name, fmt::format("{}{}{}", reference, quadrant, keys), 15);
    }
}

TEST_P(TumorRuns, SlowTheCubeMatches) {
    expect_run(context(), "R2", reference + small_octant, 10);
    expect_run(context(), "R3", reference + corner(3, 64, 0.04) + cubic_tumor, 10);
    expect_run(context(), "R3", corner(3, 64, 0.04) + cubic_tumor, 10, 0.02);
}

/// Odd sizes, mixed walls and every therapy.
const std::string awkward = R"(
    time.end = 1
    grid = { cells = [21, 18, 27], low = ["open", "mirror", "open"] }
    initial = { ball = { center = [0.4, 0, 0.5], radius = 0.25 }, dead = 0.1 }
    interface.cross_width = 0.005
    immune = { recruitment = 1, blockade = [{ start = 0.02, end = 1 }] }
    radiation.fractions = [{ time = 0.05, dose = 2 }]
    drug = [{ name = "a", concentration = 0.1 }, { name = "b", doses = [{ time = 0.03, concentration = 1, duration = 0.1 }] }]
)";

TEST_P(TumorRuns, EveryBackendGivesTheSameBits) {
    for (const std::string& accuracy : {reference, std::string()}) {
        const Trial here(context(), accuracy + awkward);
        const Trial plain(plain_context(), accuracy + awkward);
        EXPECT_EQ(here.on_day(0.1), plain.on_day(0.1));
        EXPECT_EQ(state_hash(*here.simulation, test::world(), device()),
                  state_hash(*plain.simulation, serial(), Device::cpu()));
    }
}

TEST_P(TumorRuns, TheListedStateIsAllThatAResumeNeeds) {
    const Trial whole(context(), awkward);
    const Trial resumed(context(), awkward);
    whole.on_day(0.05);
    Snapshot(*whole.simulation).restore(*resumed.simulation);
    EXPECT_EQ(resumed.on_day(0.2), whole.on_day(0.2));
}

TEST_P(TumorRuns, AMirroredQuadrantEqualsTheWhole) {
    const Trial part(context(), reference + corner(2, 24, 0.04) + "initial.ball = { center = [0, 0], radius = 0.4 }");
    const Trial whole(
        context(),
        reference + "time.end = 1\ngrid.cells = [48, 48]\ninitial.ball = { center = [0.96, 0.96], radius = 0.4 }");
    const auto expected = part.on_day(0.5);
    const auto row = whole.on_day(0.5);
    for (const char* name : {"viable", "dead", "radius_axis", "radius_diagonal", "oxygen_min", "energy"}) {
        EXPECT_NEAR(row.at(name), expected.at(name), 1e-4 * expected.at(name)) << name;
    }
}

TEST_P(TumorRuns, InMediumOxygenComesFromTheOpenWalls) {
    const Trial trial(context(),
                      reference +
                          "medium = true\ntime.end = 1\ngrid = { cells = 64, spacing = 0.005, low = 'mirror' }\n"
                          "initial.box = { center = 0, half = 9 }");
    const auto row = trial.on_day(0);
    const double exact = 60 / std::cosh(0.32 * std::sqrt(8000.0 / 170));
    EXPECT_NEAR(row.at("oxygen_min"), exact, 1e-3 * exact);
    EXPECT_LT(trial.on_day(0.2).at("ledger_error"), 1e-7);  // although what grows leaves the grid
}

VIVACE_ON_EVERY_BACKEND(TumorRuns);

}  // namespace
}  // namespace vivace::tumor
