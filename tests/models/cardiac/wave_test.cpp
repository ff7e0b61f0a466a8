#include <numeric>

#include "models/cardiac/fixture.hpp"
#include "vivace/comm/collectives.hpp"
#include "vivace/engine/state/snapshot.hpp"

namespace vivace::cardiac {
namespace {

using testing::HasSubstr;

const std::string reference = "accuracy = 'reference'\n";
const std::string end_stimulus =
    "stimulus = [{ box = { min = [0, 0, 0], max = [1.5, 1.5, 1.5] }, amplitude = 35.714 }]\n";

std::string cable(double spacing, double diffusivity, double end, double step = 0.02) {
    return end_stimulus + fmt::format(R"(
        mesh = {{ box = 20, spacing = {} }}
        time = {{ end = {}, step = {} }}
        region = [{{ diffusivity = {} }}]
        probe = [{{ name = "a", at = [8, 0, 0] }}, {{ name = "b", at = [12, 0, 0] }}, {{ name = "c", at = [16, 0, 0] }}]
        )",
                                      spacing, end, step, diffusivity);
}

double cable_velocity(const Wave& wave) { return 8 / (wave.arrival(2) - wave.arrival(0)); }

/// By a line through the activation times between x = 3 and 6.5 mm, weighted by mass.
double bar_velocity(const Wave& wave) {
    const std::vector<double> times = wave.beat(0).activation;
    double w = 0, x = 0, t = 0, xx = 0, xt = 0;
    for (std::size_t i = 0; i < times.size(); ++i) {
        const double at = wave.tissue().positions()[i][0];
        const double mass = at > 3 && at < 6.5 ? wave.tissue().mass()[i] : 0;
        w += mass;
        x += mass * at;
        t += mass * times[i];
        xx += mass * at * at;
        xt += mass * at * times[i];
    }
    return (w * xx - x * x) / (w * xt - x * t);
}

std::string bar(const std::string& numerics, bool along) {
    return end_stimulus + fmt::format(
                              "mesh = {{ file = 'meshes/bar_8x1.5x1.5_h0.25.msh', unit = 'mm', fiber = [{:d}, {:d}, 0] "
                              "}}\ntime.end = {}\nnumerics = {{ {} }}\n",
                              along, !along, along ? 13 : 32, numerics);
}

/// The benchmark of Niederer et al. 2011. The fourth probe is at the far corner.
std::string niederer(const char* scheme, double spacing, double step, double end) {
    return end_stimulus + fmt::format(R"(
        mesh = {{ box = [20, 7, 3], spacing = {} }}
        time = {{ step = {}, end = {} }}
        numerics.scheme = "{}"
        probe = [{{ name = "a", at = [0, 0, 0] }}, {{ name = "b", at = [0, 7, 0] }}, {{ name = "c", at = [20, 0, 0] }},
                 {{ name = "d", at = [20, 7, 3] }}, {{ name = "e", at = [10, 3.5, 1.5] }}])",
                                      spacing, step, end, scheme);
}

/// Cardioid's published times, from a regular grid. Lumped elements on a box have its stencil, except at the walls.
void expect_cardioids_times(const Wave& wave, const std::vector<double>& times, double share) {
    for (std::size_t probe = 0; probe < times.size(); ++probe)
        EXPECT_NEAR(wave.arrival(probe), times[probe], share * times[probe]) << probe;
}

/// What the paper's eleven codes gave on its finest mesh.
void expect_the_papers_far_corner(const Wave& wave) {
    EXPECT_THAT(wave.arrival(3), testing::AllOf(testing::Ge(37.8), testing::Le(48.7)));
}

using CardiacWave = test::BackendTest;

TEST_P(CardiacWave, ArrivesOnTimeAlongACable) {
    const Wave wave(reference + cable(0.25, 0.0952984, 320), context());
    EXPECT_NEAR(wave.arrival(0), 13.621, 0.02);
    EXPECT_NEAR(wave.arrival(2), 28.496, 0.02);
    EXPECT_NEAR(wave.probes().beats(1).duration.at(0), 290.51, 0.1);
    const std::int32_t middle = wave.whole_setup().probed[1].at(0);
    EXPECT_NEAR(wave.beat(1).duration[middle], wave.probes().beats(1).duration[0], 1e-9);
}

TEST_P(CardiacWave, HasItsVelocitiesInAnUnstructuredBar) {
    VIVACE_NEEDS_SHARED();
    for (const auto& [numerics, along, velocity] : {std::tuple{"diffusion_substeps = 3", true, 0.5745},
                                                    {"diffusion_substeps = 3", false, 0.2345},
                                                    {"scheme = 'fem'", true, 0.5286},
                                                    {"scheme = 'fem'", false, 0.2017}}) {
        EXPECT_NEAR(bar_velocity(Wave(reference + bar(numerics, along), context())), velocity, 0.01 * velocity)
            << numerics;
    }
}

TEST_P(CardiacWave, NiederersSlabHasThePublishedTimesOnTheCoarseMesh) {
    expect_cardioids_times(Wave(niederer("fem", 0.5, 0.01, 130), context()), {1.24, 107.97, 44.43, 120.47, 55.38},
                           0.06);
    expect_the_papers_far_corner(Wave(niederer("fv", 0.5, 0.02, 49), context()));
}

TEST_P(CardiacWave, SlowNiederersSlabHasThePublishedTimesOnFinerMeshes) {
    expect_cardioids_times(Wave(niederer("fem", 0.2, 0.01, 56), context()), {1.24, 39.83, 35.09, 54.18, 24.05}, 0.02);
    const Wave finest(niederer("fem", 0.1, 0.005, 46), context());
    expect_cardioids_times(finest, {1.23, 30.24, 32.64, 44.59, 20.43}, 0.02);
    expect_the_papers_far_corner(finest);
    expect_the_papers_far_corner(Wave(niederer("fv", 0.25, 0.02, 49), context()));
}

TEST_P(CardiacWave, CrossesAScarredVentricleFromFiles) {
    VIVACE_NEEDS_SHARED();
    for (const auto& [numerics, unknowns, last, mean] :
         {std::tuple{"scheme = 'fem'", 2158, 25.49, 14.44}, {"diffusion_substeps = 2", 7620, 21.44, 12.49}}) {
        const Wave wave(reference + R"(
            mesh.file = "carp/lv.pts"
            time.end = 27
            stimulus = [{ nodes = "carp/lv_apex.vtx", amplitude = 50 }]
            region = [{ tag = 1, diffusivity = { along = 1, across = 0.5 } }, { tag = 3, conducts = false },
                      { tag = 2, diffusivity = { along = 0.5, across = 0.25 }, cell.scale = { gNa = 0.38, gCaL = 0.31, gKr = 0.3, gKs = 0.2 } }]
            numerics.)" + numerics,
                        context());
        const std::vector<double> times = wave.beat(0).activation;
        const std::vector<double>& mass = wave.tissue().mass();
        EXPECT_EQ(times.size(), unknowns);
        EXPECT_NEAR(std::ranges::max(times), last, 0.01 * last);
        EXPECT_NEAR(
            std::inner_product(mass.begin(), mass.end(), times.begin(), 0.0) / std::reduce(mass.begin(), mass.end()),
            mean, 0.01 * mean);
    }
}

TEST_P(CardiacWave, TheFastPathKeepsTheVelocityWithinOnePercent) {
    VIVACE_NEEDS_SHARED();
    for (const auto& [along, velocity] : {std::pair{true, 0.5745}, {false, 0.2345}}) {
        const Wave wave(bar("", along), context());
        EXPECT_NEAR(bar_velocity(wave), velocity, 0.01 * velocity);
    }
}

TEST_P(CardiacWave, TuningGivesTheVelocityOnTheUsersOwnMesh) {
    VIVACE_NEEDS_SHARED();
    const std::string region = "region = [{ velocity = { along = 0.6, across = 0.3 } }]\n";
    for (const auto& [along, velocity] : {std::pair{true, 0.6}, {false, 0.3}}) {
        EXPECT_NEAR(bar_velocity(Wave(region + bar("scheme = 'fem'", along), context())), velocity, 0.02 * velocity);
    }
    std::string keys = cable(0.5, 1, 40);
    keys.replace(keys.find("diffusivity = 1"), 15, "velocity = 0.5");
    EXPECT_NEAR(cable_velocity(Wave(keys, context())), 0.5, 0.005);
}

TEST_P(CardiacWave, NoBitDependsOnDeviceRanksOrPauses) {
    for (const std::string& variant : {std::string(), reference, std::string("numerics.scheme = 'fem'\n")}) {
        const std::string keys = variant + R"(
            mesh = { ventricle = { radius = 1, depth = 2, wall = 0.9, base = 0.5 }, spacing = 0.4 }
            time.end = 6
            region = [{ tag = 1, cell = "endo" }, { tag = 2, cell = "mid" }, {}]
            stimulus = [{ surface = 3, amplitude = 80, start = 0.1 }, { tag = 1, amplitude = 5, duration = 0.3, period = 1.1, beats = 3 }])";
        Wave whole(keys, plain_context());
        const Prepared prepared(keys, context());
        TissueSimulation pieces(prepared.keys(), prepared.setup(), context());
        for (const double pause : {0.02, 0.1, 0.2, 1.54, 2.1}) advance_to(pieces, pause);
        TissueSimulation resumed(prepared.keys(), prepared.setup(), context());
        Snapshot(pieces).restore(resumed);
        advance_to(resumed, 6);
        EXPECT_GT(whole.moments().flagged.value(), 0.1);
        EXPECT_EQ(state_hash(resumed, test::world(), device()), state_hash(whole.simulation, serial(), Device::cpu()))
            << variant;
    }
}

TEST_P(CardiacWave, ARunawayVoltageNamesItsTimeAndPlace) {
    const std::string message = test::message_of<NumericalError>([&] {
        const Wave wave(
            "mesh = { box = 5, spacing = 0.25 }\ntime.end = 3\nstimulus = [{ ball = { center = [4, 0, 0], radius = 0.1 "
            "}, amplitude = 1e5, start = 1 }]",
            context());
    });
    EXPECT_THAT(message, HasSubstr("at 1.02 ms in node 16, at (4, 0, 0) mm"));
}

VIVACE_ON_EVERY_BACKEND(CardiacWave);

class CardiacCable : public testing::Test {
protected:
    Log log;
    Context context{Device::cpu(), serial(), log};
};

TEST_F(CardiacCable, VelocityConvergesInTimeAndSpace) {
    // What Myokit's cable solver extrapolates to.
    EXPECT_NEAR(cable_velocity(Wave(reference + cable(0.25, 0.0952984, 30, 0.002), context)), 0.5376, 0.0005);
    for (const auto& [spacing, velocity] : {std::pair{0.5, 0.050}, {0.25, 0.125}, {0.1, 0.192}, {0.05, 0.214}}) {
        EXPECT_NEAR(cable_velocity(Wave(reference + cable(spacing, 0.0125758, 16.5 / velocity), context)), velocity,
                    0.001);
    }
}

TEST_F(CardiacCable, TheFastPathKeepsAPrematureBeat) {
    std::string keys = cable(0.25, 0.0952984, 700);
    keys.insert(keys.find("amplitude"), "beats = 2, period = 350, ");
    const Wave fast(keys, context);
    const Wave slow(reference + keys, context);
    for (const std::size_t beat : {0, 1}) {
        const auto delay = [&](const Wave& wave) {
            return wave.probes().beats(2).activation.at(beat) - wave.probes().beats(0).activation.at(beat);
        };
        EXPECT_NEAR(delay(fast), delay(slow), 0.01 * delay(slow));
        EXPECT_NEAR(fast.probes().beats(1).duration.at(beat), slow.probes().beats(1).duration.at(beat), 1);
    }
    EXPECT_GT(fast.beat(2).activation[40], fast.beat(1).repolarization[40]);
    EXPECT_EQ(fast.beat(2).activation, fast.beat(0).activation);
}

TEST_F(CardiacCable, APlaneWaveOnASheetIsTheCables) {
    const Wave line(reference + cable(0.25, 0.0952984, 30), context);
    std::string keys = cable(0.25, 0.0952984, 30);
    keys.replace(keys.find("box = 20"), 8, "box = [20, 1]");
    EXPECT_NEAR(cable_velocity(Wave(reference + keys, context)), cable_velocity(line), 1e-3);
}

}  // namespace
}  // namespace vivace::cardiac
