#include "models/cardiac/fixture.hpp"
#include "vivace/engine/state/snapshot.hpp"

namespace vivace::cardiac {
namespace {

using CardiacMultirate = test::BackendTest;

std::string hash_of(Wave& wave) { return state_hash(wave.simulation, serial(), Device::cpu()); }

TEST_P(CardiacMultirate, KeepsTwoBeatsOnAnUnstructuredMesh) {
    const std::string keys = R"(
        mesh = { ventricle = { radius = 1, depth = 3, wall = 0.9, base = 0.5 }, spacing = 0.5 }
        time.end = 620
        region = [{ tag = 1, cell = "endo" }, { tag = 2, cell = "mid" }, {}]
        stimulus = [{ surface = 3, amplitude = 120, beats = 2, period = 350 }]
        probe = [{ name = "apex", at = [0.1, 0, -3.4] }]
        )";
    const Wave multirate(keys, context());
    const Wave stepping(keys + "numerics = { coasting_tolerance = 0, resting_steps = 10 }", context());
    const Probes::Beats found = multirate.probes().beats(0);
    const Probes::Beats expected = stepping.probes().beats(0);
    EXPECT_NEAR(found.activation.at(0), expected.activation.at(0), 0.005 * expected.activation[0]);
    EXPECT_NEAR(found.activation.at(1), expected.activation.at(1), 0.005 * (expected.activation[1] - 350));
    EXPECT_NEAR(found.duration.at(0), expected.duration.at(0), 0.5);
    EXPECT_LT(multirate.solver().work().active_share, 0.3);
    EXPECT_EQ(stepping.solver().work().active_share, 1);
}

TEST_P(CardiacMultirate, APauseWithinAMacroStepChangesNoBit) {
    const std::string keys = R"(
        mesh = { box = [12, 1, 1], spacing = 0.5, fiber_turn = 60 }
        time.end = 30
        stimulus = [{ box = { min = [0, 0, 0], max = [1.5, 1, 1] }, amplitude = 50, start = 1.06 }])";
    Wave whole(keys, plain_context());
    EXPECT_LT(whole.solver().work().active_share, 0.7);
    const Prepared prepared(keys, context());
    for (const double pause : {0.5, 1.08, 12.02, 12.38}) {
        TissueSimulation first(prepared.keys(), prepared.setup(), context());
        advance_to(first, pause);
        TissueSimulation resumed(prepared.keys(), prepared.setup(), context());
        Snapshot(first).restore(resumed);
        advance_to(resumed, 30);
        EXPECT_EQ(state_hash(resumed, test::world(), device()), hash_of(whole)) << pause;
    }
}

TEST_P(CardiacMultirate, AStimulusCutsALongMacroStepShort) {
    const std::string keys = R"(
        mesh = { box = 8, spacing = 0.25 }
        time.end = 70
        stimulus = [{ box = { min = [0, 0, 0], max = [1.5, 0, 0] }, amplitude = 50, start = 50.1 }]
        probe = [{ name = "far", at = [7, 0, 0] }]
        )";
    Wave whole(keys, plain_context());
    EXPECT_NEAR(whole.arrival(0), Wave("accuracy = 'reference'\n" + keys, plain_context()).arrival(0), 0.05);
    const Prepared prepared(keys, context());
    for (const double pause : {40.0, 40.2, 40.5, 50.2}) {
        TissueSimulation first(prepared.keys(), prepared.setup(), context());
        advance_to(first, pause);
        TissueSimulation resumed(prepared.keys(), prepared.setup(), context());
        Snapshot(first).restore(resumed);
        advance_to(resumed, 70);
        EXPECT_EQ(state_hash(resumed, test::world(), device()), hash_of(whole)) << pause;
    }
}

VIVACE_ON_EVERY_BACKEND(CardiacMultirate);

}  // namespace
}  // namespace vivace::cardiac
