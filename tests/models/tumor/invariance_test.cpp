// A result does not depend on what should not matter: the edge, the box, the mesh, the step, or how a case is written.

#include <numbers>

#include "models/tumor/trial.hpp"

namespace vivace::tumor {
namespace {

using TumorInvariance = test::BackendTest;

std::string disc(double radius) { return fmt::format("initial.ball = {{ center = [0, 0], radius = {} }}\n", radius); }

/// Compares the volumes of two cases.
void expect_alike(const Context& context, const std::string& first, const std::string& second, double day,
                  double share) {
    SCOPED_TRACE(second);
    const auto expected = Trial(context, first).on_day(day);
    const auto row = Trial(context, second).on_day(day);
    for (const char* name : {"viable", "volume"}) EXPECT_NEAR(row.at(name) / expected.at(name), 1, share) << name;
    recorded(fmt::format("ratio_{:.4g}", row.at("viable")), row.at("viable") / expected.at("viable"));
}

TEST_P(TumorInvariance, BoxesBallsAndTheirUnionsStartWithTheirOwnVolume) {
    using std::numbers::pi;
    const std::string space = "time.end = 1\ngrid.cells = [44, 36, 36]\n";
    const double ball = 4 * pi / 3 * cube(0.2);
    for (const auto& [keys, volume] : std::vector<std::pair<std::string, double>>{
             {corner(2, 24, 0.04) + disc(0.15), pi * square(0.15)},
             {corner(3, 24, 0.03) + "initial.ball = { center = [0, 0, 0], radius = 0.2 }", ball},
             {space + "initial.box = { center = [0.8, 0.71, 0.7], half = [0.3, 0.1, 0.2] }", 0.6 * 0.2 * 0.4},
             {space + "initial = [{ ball = { center = [0.7, 0.7, 0.7], radius = 0.2 } },"
                      "           { ball = { center = [0.9, 0.7, 0.7], radius = 0.2 } }]",
              27.0 / 16 * ball},
             {space + "initial = [{ box = { center = [0.7, 0.7, 0.7], half = [0.1, 0.2, 0.2] } },"
                      "           { box = { center = [0.9, 0.7, 0.7], half = [0.1, 0.2, 0.2] } }]",
              cube(0.4)}}) {
        const auto row = Trial(context(), keys).on_day(0);
        EXPECT_NEAR(row.at("volume") / volume, 1, 0.005) << keys;
        EXPECT_NEAR(row.at("viable") / volume, 0.8, 0.004) << keys;
    }
}

TEST_P(TumorInvariance, ABallHasItsOwnRadiusWhateverTheEdge) {
    for (const double width : {0.015, 0.03}) {
        const Trial trial(context(), corner(3, 28, 0.03) + "initial.ball = { center = [0, 0, 0], radius = 0.25 }\n" +
                                         fmt::format("interface.tumor_width = {}", width));
        const auto row = trial.on_day(0);
        EXPECT_NEAR(row.at("radius_axis"), 0.25, 0.002);
        EXPECT_NEAR(row.at("radius_diagonal"), 0.25, 0.004);
    }
}

TEST_P(TumorInvariance, ASmallTumorAtRestDoesNotEvaporate) {
    const std::string rest = "growth.law = 'none'\ninitial.ball = { center = [0, 0, 0], radius = 0.2 }\n";
    const Trial trial(context(), corner(3, 16, 0.04) + rest);
    const double before = trial.on_day(0).at("radius_axis");
    EXPECT_NEAR(recorded("radius_ratio", trial.on_day(20).at("radius_axis") / before), 1, 0.07);
    const std::vector<Field> fields = trial.simulation->fields({"host"});
    if (test::world().is_root()) {
        EXPECT_LT(fields[0].values[0], 0.04);  // at the center; it is 0.8 once the tumor has dissolved
    }
}

TEST_P(TumorInvariance, ASmallTumorGetsAnEdgeThatLetsItGrow) {
    const std::string small = "time.end = 3\ninitial.ball = { center = [0, 0], radius = 0.06 }\n";
    expect_alike(context(),
                 small + "grid = { cells = [48, 48], spacing = 0.008, low = 'mirror' }\n" +
                     "interface = { tumor_width = 0.004, matrix_width = 0.004 }",
                 small + "grid = { cells = [24, 24], spacing = 0.016, low = 'mirror' }", 3, 0.05);
}

TEST_P(TumorInvariance, NoSecondTumorGrowsInTheMediumWhoseBoxDoesNotMatter) {
    const std::string culture =
        "medium = true\ngrowth = { mitosis = 1, lysis = 1.7 }\noxygen.tumor_uptake = 89000\n" + disc(0.2);
    for (const std::string& grid : {corner(2, 24, 0.04), corner(2, 64, 0.04) + "refinement.levels = 1\n"}) {
        const Trial trial(context(), grid + culture);
        const auto row = trial.on_day(18);
        EXPECT_NEAR(recorded("viable", row.at("viable")), 0.4175, 0.004);  // tests/oracles/tumor_mixture.py
        const std::vector<Field> fields = trial.simulation->fields({"viable"});
        if (fields[0].box.contains({23, 0, 0})) {
            EXPECT_LT(fields[0].values[fields[0].box.number({23, 0, 0})], 1e-5);
        }
    }
    const Trial unstirred(context(), corner(2, 24, 0.04) + "stirring = 0\n" + culture);
    EXPECT_NEAR(unstirred.on_day(18).at("viable"), 0.1263, 0.002);
}

TEST_P(TumorInvariance, TheBoxDoesNotMatter) {
    const std::string small = corner(2, 56, 0.04) + square_tumor;
    expect_alike(context(), small, corner(2, 256, 0.04) + square_tumor + "refinement.levels = 3", 10, 0.01);
    const auto line = [](int cells) {
        return fmt::format("time.end = 9\ngrid = {{ cells = {}, low = 'mirror' }}\n", cells) +
               "initial.ball = { center = 0, radius = 0.5 }";
    };
    expect_alike(context(), line(64), line(256), 9, 0.01);
}

TEST_P(TumorInvariance, SignalsLeaveATightBox) {
    const std::string culture = "medium = true\noxygen.tumor_uptake = 89000\n" + disc(0.3);
    expect_alike(context(), corner(2, 18, 0.04) + culture, corner(2, 64, 0.04) + culture, 10, 0.01);
}

TEST_P(TumorInvariance, SlowTheBoxDoesNotMatterInThreeDimensions) {
    const std::string ball = "initial.ball = { center = [0, 0, 0], radius = 0.6 }\n";
    expect_alike(context(), corner(3, 28, 0.08) + ball, corner(3, 64, 0.08) + ball, 10, 0.005);
}

TEST_P(TumorInvariance, AWallDoesNotAttractTheTumor) {
    const auto placed = [&](double x) {
        const std::string ball = fmt::format("initial.ball = {{ center = [{}, 0], radius = 0.5 }}", x);
        return Trial(context(), "time.end = 8\ngrid = { cells = [112, 48], low = ['open', 'mirror'] }\n" + ball)
            .on_day(8);
    };
    const auto middle = placed(2.24);
    const auto aside = placed(1.44);
    EXPECT_NEAR(recorded("drift", aside.at("radius_axis") - middle.at("radius_axis")), 0, 0.01);
    EXPECT_NEAR(aside.at("viable") / middle.at("viable"), 1, 0.01);
}

TEST_P(TumorInvariance, ASlabBetweenTwoMirrorsIsALine) {
    const auto line = Trial(context(), reference +
                                           "time.end = 3\ngrid = { cells = 48, low = 'mirror' }\n"
                                           "initial.box = { center = 0, half = 0.5 }")
                          .on_day(3);
    const Trial slab(context(), reference +
                                    "time.end = 3\ninitial.box = { center = [0, 0], half = [99, 0.5] }\n"
                                    "grid = { cells = [5, 48], low = 'mirror', high = ['mirror', 'open'] }");
    const auto row = slab.on_day(3);
    EXPECT_NEAR(row.at("viable") / 0.2 / line.at("viable"), 1, 1e-3);
    EXPECT_NEAR(row.at("pressure_max") / line.at("pressure_max"), 1, 1e-3);
}

TEST_P(TumorInvariance, ATurnDoesNotMatter) {
    expect_alike(context(),
                 "time.end = 3\ngrid = { cells = [48, 36], low = 'mirror' }\n"
                 "initial.box = { center = [0, 0], half = [0.7, 0.3] }",
                 "time.end = 3\ngrid = { cells = [36, 48], low = ['open', 'mirror'], high = ['mirror', 'open'] }\n"
                 "initial.box = { center = [1.44, 0], half = [0.3, 0.7] }",
                 3, 1e-3);
    const auto pair = [](double x, double y) {
        return fmt::format(
            "time.end = 3\ngrid.cells = [80, 80]\ninitial = [{{ ball = {{ center = [{}, {}], radius = 0.35 }} }},"
            "{{ ball = {{ center = [{}, {}], radius = 0.35 }} }}]",
            1.6 - x, 1.6 - y, 1.6 + x, 1.6 + y);
    };
    expect_alike(context(), pair(0.25, 0), pair(0.2, 0.15), 3, 0.005);
}

TEST_P(TumorInvariance, AFinerMeshOrStepChangesLittle) {
    const std::string treated =
        disc(0.5) + "radiation.fractions = [{ time = 2, dose = 2 }]\n" +
        "drug = [{ name = 'a', half_life = '2 h', doses = [{ time = 1, concentration = 3 }] }]\n";
    const std::string usual = corner(2, 40, 0.04) + treated;
    expect_alike(context(), usual, corner(2, 80, 0.02) + treated, 5, 0.02);
    expect_alike(context(), usual, usual + "time.step = 0.01", 5, 0.01);
}

TEST_P(TumorInvariance, UnitsAndTheOrderOfRowsDoNotMatter) {
    expect_alike(context(), R"(
        time.end = 2
        grid = { cells = [56, 24], spacing = 0.04, low = ["open", "mirror"] }
        initial = [{ ball = { center = [0.9, 0], radius = 0.3 } }, { box = { center = [1.3, 0], half = [0.2, 0.2] } }]
        growth.mitosis = 0.6
        radiation.fractions = [{ time = 0.5, dose = 2 }, { time = 1.5, dose = 1 }]
        drug = [{ name = "a", doses = [{ time = 0.25, concentration = 1 }, { time = 1, concentration = 0.5 }] },
                { name = "b", concentration = 0.05 }])",
                 R"(
        time.end = "48 h"
        grid = { cells = [56, 24], spacing = "40 um", low = ["open", "mirror"] }
        initial = [{ box = { center = ["0.13 cm", 0], half = [0.2, 0.2] } },
                   { ball = { center = [0.9, 0], radius = "300 um" } }]
        growth.mitosis = "0.025/h"
        radiation.fractions = [{ time = "36 h", dose = "100 cGy" }, { time = "720 min", dose = 2 }]
        drug = [{ name = "b", concentration = "50 nM" },
                { name = "a", doses = [{ time = 1, concentration = "500 nM" }, { time = "6 h", concentration = 1 }] }])",
                 2, 1e-5);
}

VIVACE_ON_EVERY_BACKEND(TumorInvariance);

}  // namespace
}  // namespace vivace::tumor
