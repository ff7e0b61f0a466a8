// Each part of the model against an exact answer.

#include <numbers>

#include "models/tumor/trial.hpp"
#include "vivace/models/tumor/equations/sources.hpp"
#include "vivace/models/tumor/mixture/elasticity.hpp"
#include "vivace/models/tumor/mixture/stepper.hpp"

namespace vivace::tumor {
namespace {

using TumorPhysics = test::BackendTest;
using std::numbers::pi;

/// Adhesion alone, on a line of 1.28 mm.
std::string line(int cells, double step) {
    return reference + fmt::format(
                           "grid = {{ cells = {}, spacing = {}, low = 'mirror', high = 'mirror' }}\n"
                           "time = {{ end = 1, step = {} }}\ngrowth.law = 'none'\nmatrix.elastic_weight = 0\n"
                           "interface = {{ flow_mobility = 0, matrix_mobility = 0 }}\n",
                           cells, 1.28 / cells, step);
}

std::vector<double> all_of(Stepper<UniformSpace<double>>& stepper, const GridField<double>& field) {
    std::vector<Int3> voxels;
    stepper.state.space().whole().each([&](const Int3& p) { voxels.push_back(p); });
    return stepper.state.space().probe(field, voxels);
}

const std::string bare_cells = "matrix = { rest_fraction = 0, elastic_weight = 0 }\ninterface.matrix_mobility = 0\n";

TEST_P(TumorPhysics, HealthyTissueStaysPut) {
    const Trial trial(context(), reference + corner(2, 12, 0.04));
    const auto row = trial.on_day(0.5);
    EXPECT_NEAR(row.at("oxygen_min") / 750, 0.0666667, 1e-6);
    EXPECT_NEAR(row.at("glucose_min"), 4.955947, 1e-6);
    EXPECT_NEAR(row.at("ph_min"), 7.396231, 1e-6);
    EXPECT_NEAR(row.at("fluid_pressure_max"), 1.090909, 1e-6);
    EXPECT_NEAR(row.at("matrix_max"), 0.2, 1e-12);
    EXPECT_NEAR(row.at("blood_max"), 1, 1e-12);
    const std::vector<Field> fields = trial.simulation->fields({"carbon_dioxide", "sodium", "chloride", "host"});
    if (!test::world().is_root()) return;
    EXPECT_NEAR(fields[0].values[5], 1.213333, 1e-6);
    EXPECT_NEAR(fields[1].values[5], 140, 1e-3);
    EXPECT_NEAR(fields[2].values[5], 104, 1e-3);
    EXPECT_NEAR(fields[3].values[5], 0.8, 1e-6);
}

TEST_P(TumorPhysics, AFlatInterfaceTakesItsExactProfileAndEnergy) {
    for (const auto& [cells, energy, allowed] :
         {std::tuple{32, 1.19323e-3, 1.1e-2}, {64, 1.20355e-3, 3.3e-3}, {128, 1.20600e-3, 1.41e-3}}) {
        const double h = 1.28 / cells;
        const Setting setting(context(), line(cells, 0.01));
        Stepper<UniformSpace<double>> stepper(setting.parameters(), setting.inputs(), context());
        // It starts too steep, since a tail that is too flat does not move.
        stepper.state.tissue.viable = stepper.state.space().field_of(
            [&](const Int3& p) { return 0.8 * std::clamp(0.5 - ((p[0] + 0.5) * h - 0.64) / 0.08, 0.0, 1.0); });
        while (stepper.state.time < 10) stepper.step(10);
        const std::vector<double> tumor = all_of(stepper, stepper.state.tissue.viable);
        double sum = 0;
        for (int i = 0; i < cells; ++i) {
            EXPECT_NEAR(tumor[i], 0.4 * (1 - std::tanh(((i + 0.5) * h - 0.64) * 0.8 * std::sqrt(0.125) / 0.02)),
                        allowed);
            sum += 0.25 * square(tumor[i] * (0.8 - tumor[i])) +
                   0.5 * square(0.02 * (tumor[i] - tumor[std::max(i - 1, 0)]) / h);
        }
        EXPECT_NEAR(recorded(fmt::format("energy_{}", cells), sum * h), energy, 5e-4 * energy);
    }
}

TEST_P(TumorPhysics, ASpinodalWaveGrowsAtTheSchemesExactRate) {
    constexpr double k = 6 * pi / 1.28;
    constexpr double step = 1e-3;
    const Setting setting(context(), line(128, step));
    Stepper<UniformSpace<double>> stepper(setting.parameters(), setting.inputs(), context());
    const auto wave = [&](const Int3& p) { return 1e-6 * std::cos(k * (p[0] + 0.5) * 0.01); };
    stepper.state.tissue.viable = stepper.state.space().field_of([&](const Int3& p) { return 0.4 + wave(p); });
    while (stepper.state.time < 0.2) stepper.step(0.2);
    const std::vector<double> tumor = all_of(stepper, stepper.state.tissue.viable);
    double gain = 0;
    for (int i = 0; i < 128; ++i) gain += (tumor[i] - 0.4) * wave({i}) / 64e-12;
    const double discrete = square(2 * std::sin(k * 0.005) / 0.01);
    const double y = step * 0.4 * discrete;
    const double factor = 1 - y * (-0.16 + 4e-4 * discrete) / (1 + y * (0.5 + 4e-4 * discrete));
    EXPECT_NEAR(recorded("rate", std::log(gain) / 0.2), std::log(factor) / step, 1e-5);
}

TEST_P(TumorPhysics, WithoutSourcesTheEnergyFallsAndTheMassHolds) {
    const std::string start = reference + corner(2, 64, 0.04) + square_tumor;
    struct Variant {
        double flow, step, rise, leak;
        int steps;
    };
    for (const Variant& v : {Variant{0, 0.05, 0, 1e-14, 100}, {1, 0.05, 0, 1e-9, 30}, {0, 100, 1e-7, 1e-14, 10}}) {
        const Trial trial(context(),
                          start + fmt::format("growth.law = 'none'\ninterface.flow_mobility = {}\ntime.step = {}\n"
                                              "numerics = {{ elastic_every = 1, tolerance = {} }}",
                                              v.flow, v.step, v.flow > 0 ? 1e-9 : 1e-6));
        auto row = trial.on_day(0);
        const double mass = row.at("viable");
        EXPECT_NEAR(row.at("energy") / 4, 2.21690e-3, 1e-8);
        for (int step = 1; step <= v.steps; ++step) {
            const double before = row.at("energy");
            row = trial.on_day(step * v.step);
            EXPECT_LE((row.at("energy") - before) / 4, v.rise);
            EXPECT_GT(row.at("fraction_min"), -1e-12);
        }
        EXPECT_NEAR(row.at("viable"), mass, v.leak * mass);
        if (v.steps < 100) continue;
        EXPECT_NEAR(row.at("energy") / 4, 1.83118e-3, 9e-6);
    }
}

double greenspan_radius(const Context& context, int dimensions, double width, double apoptosis) {
    const Trial trial(context, reference + corner(dimensions, static_cast<int>(std::lround(0.64 / width)), 2 * width) +
                                   bare_cells +
                                   fmt::format("initial.ball = {{ center = [0, 0{}], radius = 0.4 }}\n"
                                               "interface.tumor_width = {}\ninterface.tumor_mobility = {}\n"
                                               "growth = {{ law = 'greenspan', mitosis = 1, apoptosis = {} }}\n"
                                               "oxygen = {{ tumor_uptake = 4000, host_uptake = 0 }}",
                                               dimensions == 3 ? ", 0" : "", width, 0.02 / width, apoptosis));
    const double volume = trial.on_day(5).at("viable");
    return recorded(fmt::format("radius_{}d_{}", dimensions, width),
                    dimensions == 2 ? std::sqrt(volume / pi) : std::cbrt(0.75 * volume / pi));
}

TEST_P(TumorPhysics, ADiscGrowsTowardGreenspansRadius) {
    EXPECT_NEAR(greenspan_radius(context(), 2, 0.02, 0.2), 0.61958, 0.008 * 0.61958);
}

TEST_P(TumorPhysics, SlowThinnerEdgesApproachGreenspansRadius) {
    EXPECT_NEAR(greenspan_radius(context(), 2, 0.01, 0.2), 0.61958, 0.003 * 0.61958);
    EXPECT_NEAR(greenspan_radius(context(), 2, 0.005, 0.2), 0.61958, 0.001 * 0.61958);
}

TEST_P(TumorPhysics, AnInclusionOfMatrixContractsAsEshelbyFound) {
    for (const auto& [cells, strain] : {std::pair{16, -0.07520}, {32, -0.07669}}) {  // toward -0.07841, at first order
        UniformSpace<double> space(
            UniformGrid<double>({device(), test::world(), 3, {cells, cells, cells}, 1.0 / cells}));
        GridField<double> matrix = space.field_of([radius = 1.2 * cells](const Int3& p) {
            double share = 0;
            Box{{}, {4, 4, 4}}.each([&](const Int3& q) {
                share += std::hypot(4 * p[0] + q[0] + 0.5, 4 * p[1] + q[1] + 0.5, 4 * p[2] + q[2] + 0.5) < radius
                             ? 1.0 / 64
                             : 0;
            });
            return 0.5 - std::sin(std::asin(1 - 2 * share) / 3);  // whose blend is that share
        });
        GridVector<double> displacement{{space.zeros(), space.zeros(), space.zeros()}};
        Elasticity elasticity(space, Matrix{}, Walls{}, matrix, displacement);
        Workspace<double> work(space, space);
        EXPECT_LT(elasticity.equilibrate(work, 1e-6), 40);
        GridField<double> dilations = space.zeros();
        elasticity.respond({}, dilations);
        const double dilation = space.probe(dilations, {Int3{}})[0];
        EXPECT_NEAR(recorded(fmt::format("strain_{}", cells), dilation / 3), strain, -0.005 * strain);
    }
}

TEST_P(TumorPhysics, ADropHoldsItsLaplacePressure) {
    const Setting setting(context(), reference + corner(2, 64, 0.02) + bare_cells +
                                         "growth.law = 'none'\ninitial.ball = { center = [0, 0], radius = 0.6 }");
    Stepper<UniformSpace<double>> stepper(setting.parameters(), setting.inputs(), context());
    while (stepper.state.time < 2) stepper.step(2);
    const std::vector<double> ends = stepper.state.space().probe(stepper.state.pressure, {{0, 0, 0}, {63, 63, 0}});
    EXPECT_NEAR(recorded("jump", ends[0] - ends[1]), 0.07857, 0.03 * 0.07857);
}

/// Nothing acts but the plasma level x, so the logarithm of the survivors is the integral of -max_kill x/(x + ec50).
TEST_P(TumorPhysics, ADrugKillsAsItsPlasmaLevelSaysAtAnyStep) {
    const std::string culture = R"(
        medium = true
        grid = { cells = 32, low = "mirror" }
        initial.ball = { center = 0, radius = 0.6 }
        growth = { mitosis = 0, apoptosis = 0, necrosis = 0, lysis = 0 }
        drug_delivery.tumor_uptake = 0
    )";
    double worst = 0;
    for (const char* drug : {"doses = [{ time = 0, concentration = 1 }, { time = 1.3, concentration = 2 }]",
                             "half_life = '1.8 h', max_kill = 5, doses = [{ time = 0.2, concentration = 1 }]",
                             "half_life = '5 min', max_kill = 40, doses = [{ time = 0.2, concentration = 300 }]",
                             "half_life = 0.1, doses = [{ time = 0, concentration = 20, duration = 1 }]",
                             "table = [{ time = 0, concentration = 0 }, { time = 2, concentration = 9 }]"}) {
        for (const double step : {0.05, 2.0}) {
            const Trial trial(context(), fmt::format("{}time = {{ end = 3, step = {} }}\ndrug = [{{ name = 'a', {} }}]",
                                                     culture, step, drug));
            const Drug& given = trial.setting.parameters().therapy.drugs[0];
            double exponent = 0;
            for (int i = 0; i < 300'000; ++i) {
                const double level = given.level(1e-5 * (i + 0.5));
                exponent -= 1e-5 * given.max_kill * level / (level + given.ec50);
            }
            const double before = trial.on_day(0).at("viable");
            const double error = trial.on_day(3).at("viable") / before / std::exp(exponent) - 1;
            EXPECT_NEAR(error, 0, 0.005) << drug << " at a step of " << step;
            worst = std::max(worst, std::abs(error));
        }
    }
    recorded("worst", worst);
}

/// Lactate and bicarbonate move alike here, so the one gains what the other loses.
TEST_P(TumorPhysics, FermentationStopsWithItsBuffer) {
    for (const std::string& accuracy : {reference, std::string()}) {
        const Trial trial(plain_context(), accuracy + corner(2, 32, 0.04) + R"(
            medium = true
            initial.ball = { center = [0, 0], radius = 0.8 }
            glucose.blood_level = 50
            bicarbonate = { blood_level = 10, diffusivity = 15, vessel_exchange = 100 })");
        for (const double day : {0.0, 0.3}) {
            trial.on_day(day);
            const std::vector<Field> fields = trial.simulation->fields({"bicarbonate", "lactate"});
            EXPECT_THAT(std::ranges::min(fields[0].values), testing::AllOf(testing::Ge(0), testing::Lt(1)));
            for (std::size_t i = 0; i < fields[0].values.size(); ++i)
                ASSERT_NEAR(fields[0].values[i] + fields[1].values[i], 10 + 1, 0.01);
        }
    }
}

TEST_P(TumorPhysics, RadiationSeesTheOxygenUnderEveryLaw) {
    const auto survivors = [&](const char* law) {
        const Trial trial(context(), corner(2, 24, 0.04) + fmt::format("growth.law = '{}'\n", law) +
                                         "initial.ball = { center = [0, 0], radius = 0.3 }\n"
                                         "radiation.fractions = [{ time = 0, dose = 4 }]");
        return trial.on_day(1e-4).at("viable");
    };
    EXPECT_NEAR(survivors("none") / survivors("full"), 1, 1e-3);
}

TEST(TumorRadiation, OxygenTriplesTheEffectiveDose) {
    using One = Batch<double, 1>;
    EXPECT_NEAR(surviving_share<One>(2, 1e12, {}).raw, 0.48675, 1e-5);
    EXPECT_NEAR(surviving_share<One>(2, 0, {}).raw, 0.80789, 1e-5);
}

VIVACE_ON_EVERY_BACKEND(TumorPhysics);

}  // namespace
}  // namespace vivace::tumor
