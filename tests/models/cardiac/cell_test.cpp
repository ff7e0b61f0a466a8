#include <numeric>

#include "support.hpp"
#include "vivace/engine/output/outcome.hpp"
#include "vivace/engine/run/simulation.hpp"
#include "vivace/models/cardiac/ionic/built_in_cells.hpp"
#include "vivace/models/cardiac/ionic/kinetics.hpp"
#include "vivace/models/cardiac/model.hpp"
#include "vivace/models/cardiac/monodomain/monodomain.hpp"

namespace vivace::cardiac {
namespace {

Json paced(const std::string& keys, const Context& context) {
    LoadedCase loaded(model(), Document("model = 'cardiac'\ntask = 'cell'\noutput.every = 1e6\n" + keys, "cell.toml"));
    const std::unique_ptr<Job> job = loaded.parameters().start(context);
    for (job->record({}); !job->finished(); job->record({})) job->work();
    Outcome outcome;
    job->conclude(outcome, {});
    return outcome.results;
}

// The expected values are Myokit's, from the CellML files with an adaptive solver. Each method's error is that of
// tests/oracles/test_cardiac_answers.py.
class CardiacCell : public testing::Test {
protected:
    Json first_beat(const std::string& keys) {
        return paced("accuracy = 'reference'\npacing.period = 400\n" + keys, context);
    }
    Log log;
    Context context{Device::cpu(), serial(), log};
};

TEST_F(CardiacCell, MatchesTheCellmlModels) {
    for (const auto& [cell, apd90, peak] :
         {std::tuple{"'epi'", 291.46, 37.38},
          {"'mid'", 354.06, 34.93},
          {"'endo'", 283.04, 37.68},
          {"{ scale = { gNa = 0.38, gCaL = 0.31, gKr = 0.30, gKs = 0.20 } }", 330.03, 17.30}}) {
        const Json results = first_beat(std::string("time.step = 0.001\ncell = ") + cell);
        EXPECT_NEAR(results["apd90"], apd90, 0.05) << cell;
        EXPECT_NEAR(results["peak"], peak, 0.2) << cell;
    }
}

TEST_F(CardiacCell, OrdAndCourtemancheMatchTheirCellmlModels) {
    for (const auto& [keys, apd90, peak] :
         {std::tuple{"cell = { model = 'ord', type = 'endo' }\npacing.amplitude = 80\npacing.duration = 0.5", 303.18,
                     44.56},
          {"cell.model = 'courtemanche'\npacing.amplitude = 20\npacing.duration = 2", 306.84, 24.49}}) {
        const Json results = first_beat(std::string("time.step = 0.001\n") + keys);
        EXPECT_NEAR(results["apd90"], apd90, 0.1) << keys;
        EXPECT_NEAR(results["peak"], peak, 0.2) << keys;
    }
}

TEST_F(CardiacCell, TheNamedCurrentsAddUpToTheVoltagesRate) {
    for (CellKind cell : built_in_cells()) {
        cell.start[0] = -20;
        MonodomainProblem problem;
        problem.classes = {{.cell = cell}};
        problem.numerics = {.precision = Precision::full, .lazy_steps = 1};
        problem.dt = 1e-3;
        const auto solver = make_single_cells(problem, context);
        while (solver->steps() < 20000) solver->advance(20);
        const CellState plateau = cells_of(*solver, *cell.model).at(0);
        solver->advance(20.001);
        const double rate = (cells_of(*solver, *cell.model).at(0).voltage - plateau.voltage) / problem.dt;
        const std::vector<double> currents = cell.currents(plateau);
        EXPECT_NEAR(std::accumulate(currents.begin(), currents.end(), 0.0), -rate, 1e-3)
            << cell.model->description().name;
        EXPECT_GT(std::ranges::max(currents), 0.3) << cell.model->description().name;
    }
}

TEST_F(CardiacCell, StartsFromTheStateThatItIsGiven) {
    for (const std::string model : {"tp06", "ord", "courtemanche"}) {
        const Json results =
            first_beat(fmt::format("cell = {{ model = '{}', initial = {{ V = -78, nai = 12 }} }}", model));
        EXPECT_EQ(results["rest"], -78) << model;
        EXPECT_NEAR(results["state"]["Na_i"], 12, 0.2) << model;
    }
}

TEST_F(CardiacCell, ValuesThatCannotBeAreRefused) {
    for (const auto& [keys, message] : {std::pair{"cell.parameters.K_o = 0", "K_o must be above 0"},
                                        {"cell.parameters.gKr = -1", "gKr must be at least 0"},
                                        {"cell.parameters.Ko2 = 1", "is not a parameter of TP06"},
                                        {"cell.scale.gNaL = 2", "is not a parameter of TP06"},
                                        {"cell.initial.Ca_i = 0", "must be above 0"},
                                        {"cell.initial.xr = 0", "is not a state of TP06"},
                                        {"cell = { model = 'courtemanche', type = 'mid' }", "has none"}}) {
        EXPECT_THAT(test::message_of<InputError>([&, text = keys] { first_beat(text); }), testing::HasSubstr(message));
    }
}

TEST_F(CardiacCell, EachMethodHasItsKnownError) {
    for (const auto& [method, step, peak_error, apd90_error] : {std::tuple{"fe", 0.002, 0.21, -0.02},
                                                                {"rl", 0.02, 2.11, -0.13},
                                                                {"lrl", 0.02, 1.26, -0.10},
                                                                {"grl1", 0.02, 1.46, -0.03},
                                                                {"rl", 0.1, 13.3, -1.03},
                                                                {"lrl", 0.1, 9.35, -0.80},
                                                                {"grl1", 0.1, 8.47, -0.31}}) {
        const Json results = first_beat(fmt::format("time.step = {}\nnumerics.method = '{}'", step, method));
        EXPECT_NEAR(results["peak"], 37.377 + peak_error, 0.05) << method << step;
        EXPECT_NEAR(results["apd90"], 291.461 + apd90_error, 0.02) << method << step;
    }
    EXPECT_THAT(test::message_of<NumericalError>([&] { first_beat("time.step = 0.005\nnumerics.method = 'fe'"); }),
                testing::HasSubstr("0.002 ms or less"));
}

TEST_F(CardiacCell, SinglePrecisionKeepsTheConcentrationsOverAHundredBeats) {
    const Json single = paced("pacing.beats = 100", context);
    const Json full = paced("pacing.beats = 100\nnumerics.precision = 'double'", context);
    EXPECT_NEAR(full["apd90"], 303.005, 0.25);  // the step of 20 us shortens it
    EXPECT_NEAR(single["apd90"], full["apd90"], 0.05);
    for (const char* state : {"K_i", "Na_i"}) EXPECT_NEAR(single["state"][state], full["state"][state], 0.01);
}

TEST_F(CardiacCell, MitchellAndSchaeffersFollowsItsEquations) {
    CellKind cell = built_in_cells().back();
    *cell.parameter("gOut") *= 2;
    MonodomainProblem problem;
    problem.classes = {{.cell = cell, .stimuli = {0}}};
    problem.stimuli = {{.amplitude = 50, .duration = 1}};
    problem.numerics = {.precision = Precision::full, .lazy_steps = 1};
    problem.dt = 0.01;
    const auto solver = make_single_cells(problem, context);
    solver->advance(40);
    const CellState found = cells_of(*solver, *cell.model).at(0);

    // On the plateau the gate closes exponentially, and the two currents balance.
    const double gate = found.states.at(0);
    EXPECT_NEAR(gate, std::exp(-40.0 / 150), 0.002);
    EXPECT_NEAR(found.voltage, -80 + 50 * (1 + std::sqrt(1 - 4 * 0.3 * 2 / 6 / gate)), 0.1);
}

using CardiacMethods = test::BackendTest;

TEST_P(CardiacMethods, GiveTheSameBitsOnEveryDevice) {
    for (const std::string method : {"fe", "rl", "lrl", "grl1"}) {
        for (const std::string precision : {"single", "double"}) {
            const std::string keys = fmt::format(
                "time.step = 0.002\npacing = {{ start = 0, period = 2 }}\nnumerics = {{ method = '{}', precision = "
                "'{}' }}",
                method, precision);
            EXPECT_EQ(paced(keys, context())["state"], paced(keys, plain_context())["state"]) << keys;
        }
    }
}

VIVACE_ON_EVERY_BACKEND(CardiacMethods);

TEST(CardiacFunctions, BernoulliIsSmoothThroughZero) {
    for (const float z : {-1e-3F, -1e-9F, 0.0F, 1e-9F, 1e-3F})
        EXPECT_NEAR(kinetics::bernoulli(Batch<float, 1>(z))[0], 1 - z / 2, 3e-7);
}

}  // namespace
}  // namespace vivace::cardiac
