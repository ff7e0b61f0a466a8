#include <fmt/ranges.h>

#include "models/cardiac/fixture.hpp"
#include "vivace/engine/state/snapshot.hpp"

namespace vivace::cardiac {
namespace {

using CardiacMixedCells = test::BackendTest;

const std::string small_ventricle = R"(
    mesh = { ventricle = { radius = 1, depth = 3, wall = 0.9, base = 0.5 }, spacing = 0.5 }
    stimulus = [{ surface = 3, amplitude = 120 }]
    )";

/// A cable of 41 nodes.
const std::string short_cable = R"(
    mesh = { box = 10, spacing = 0.25 }
    time.end = 450
    stimulus = [{ box = { min = [0, 0, 0], max = [10, 0, 0] }, amplitude = 50, duration = 1 }]
    )";

TEST_P(CardiacMixedCells, EveryBuiltInCellHasTheSameBitsOnEveryDevice) {
    for (const char* model : {"ord", "courtemanche", "mitchell_schaeffer"}) {
        for (const char* accuracy : {"fast", "reference"}) {
            const std::string keys =
                small_ventricle +
                fmt::format("accuracy = '{}'\ntime.end = 40\nregion = [{{ cell.model = '{}' }}]", accuracy, model);
            Wave found(keys, context());
            Wave expected(keys, plain_context());
            EXPECT_EQ(state_hash(found.simulation, test::world(), device()),
                      state_hash(expected.simulation, serial(), Device::cpu()))
                << model << accuracy;
        }
    }
}

TEST_P(CardiacMixedCells, SeveralModelsAndAMapResumeToTheSameBits) {
    const std::string mixed = small_ventricle + R"(
        time.end = 30
        region = [{ tag = 1, cell = { model = "ord", type = "endo" } }, { tag = 2, cell.model = "courtemanche" }, {}]
        )";
    std::vector<double> potassium(Prepared(mixed, plain_context()).tissue().mesh().points.size());
    for (std::size_t node = 0; node < potassium.size(); ++node)
        potassium[node] = 4 + 0.1 * static_cast<double>(node % 23);
    const std::string keys = mixed + fmt::format("parameter_map = [{{ name = 'K_o', values = {} }}]", potassium);
    Wave whole(keys, plain_context());
    EXPECT_GT(std::ranges::min(whole.beat(0).activation), 0);

    const Prepared prepared(keys, context());
    TissueSimulation first(prepared.keys(), prepared.setup(), context());
    advance_to(first, 12.38);
    TissueSimulation resumed(prepared.keys(), prepared.setup(), context());
    Snapshot(first).restore(resumed);
    advance_to(resumed, 30);
    EXPECT_EQ(state_hash(resumed, test::world(), device()), state_hash(whole.simulation, serial(), Device::cpu()));
}

TEST_P(CardiacMixedCells, UncoupledRegionsBeatAsEachModelDoesAlone) {
    const std::array<std::string, 3> cells{"'ord'", "'courtemanche'", "'tp06'"};
    const auto wave = [&](const std::string& first, const std::string& second, const std::string& rest) {
        return Wave(
            fmt::format(R"(mesh = {{ ventricle = {{ radius = 1, depth = 3, wall = 0.9, base = 0.5 }}, spacing = 0.5 }}
            time.end = 350
            stimulus = [{{ ball = {{ center = [0, 0, 0], radius = 9 }}, amplitude = 50, duration = 1 }}]
            region = [{{ tag = 1, coupling = 0, cell.model = {} }}, {{ tag = 2, coupling = 0, cell.model = {} }},
                      {{ coupling = 0, cell.model = {} }}])",
                        first, second, rest),
            context());
    };
    const Wave mixed = wave(cells[0], cells[1], cells[2]);
    const std::vector<double> durations = mixed.beat(0).duration;
    for (std::size_t region = 0; region < cells.size(); ++region) {
        const double alone = wave(cells.at(region), cells.at(region), cells.at(region)).beat(0).duration.at(0);
        EXPECT_GT(alone, 200);
        EXPECT_THAT(mixed.tissue().regions(), testing::Contains(region));
        for (std::size_t i = 0; i < durations.size(); ++i) {
            if (mixed.tissue().regions()[i] != region) continue;
            ASSERT_NEAR(durations[i], alone, 0.01) << region;
        }
    }
}

TEST_P(CardiacMixedCells, AMapGivesEachNodeTheCellOfItsValue) {
    const std::string drug = "drug = [{ name = 'x', concentration = 1, block.gKs.ic50 = 1 }]\n";
    std::vector<double> factors;
    std::vector<double> values;
    for (int node = 0; node <= 40; ++node) values.push_back(0.392 * factors.emplace_back(1 + 0.05 * node));
    const auto durations = [&](const std::string& cell, const std::string& more) {
        const Wave wave(short_cable + drug + "region = [{ coupling = 0, cell = " + cell + " }]\n" + more, context());
        const std::vector<double> found = wave.beat(0).duration;
        std::vector<double> by_node;
        for (const std::int32_t unknown : wave.tissue().unknown_of()) by_node.push_back(found[unknown]);
        return by_node;
    };
    const auto by_value = durations("{ scale.gKs = 1.5, parameters.gKs = 0 }",
                                    fmt::format("parameter_map = [{{ name = 'gKs', values = {} }}]", values));
    const auto by_factor =
        durations("{ scale.gKs = 1.5 }",
                  fmt::format("parameter_map = [{{ name = 'g_Ks', gives = 'factor', values = {} }}]", factors));
    EXPECT_GT(by_value[0], by_value[40] + 30);
    for (const std::size_t node : {0, 17, 40}) {
        const double alone = durations(fmt::format("{{ scale.gKs = {} }}", 1.5 * factors[node]), "")[0];
        EXPECT_NEAR(by_value[node], alone, 0.01) << node;
        EXPECT_NEAR(by_factor[node], alone, 0.01) << node;
    }
}

VIVACE_ON_EVERY_BACKEND(CardiacMixedCells);

}  // namespace
}  // namespace vivace::cardiac
