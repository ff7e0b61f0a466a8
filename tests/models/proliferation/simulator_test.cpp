#include "vivace/models/proliferation/lineages/simulator.hpp"

#include "models/proliferation/marrow.hpp"

namespace vivace::proliferation {
namespace {

using Traversal = LineageSimulator::Traversal;
using Lineages = test::BackendTest;

/// One for each start, law and way to die.
std::vector<PopulationModel> varied_models() {
    std::vector<PopulationModel> all;
    for (const Start start : {Start::growing, Start::birth, Start::uniform, Start::procell}) {
        all.push_back({{{"resting", 0.1, {}, {}, {}, {}, 0.003},
                        {"normal", 0.3, Law{Shape::normal, 40, 30}},
                        {"gamma", 0.3, Law{Shape::gamma, 35, 12}, {}, {}, {}, 0.002},
                        {"lognormal", 0.3, Law{Shape::lognormal, 30, 15}, {}, {}, {}, 0, 0.1}},
                       {},
                       start});
    }
    const Law first{Shape::lognormal, 40, 8};
    const Law stop{Shape::lognormal, 70, 15};
    all.push_back({{{"cyton", 0.5, Law{Shape::normal, 10, 0}, first, stop, Law{Shape::lognormal, 110, 40}},
                    {"stopping", 0.5, Law{Shape::gamma, 14, 4}, {}, stop}},
                   {},
                   Start::uniform});
    return all;
}

Histogram three_levels(double each) { return Histogram({{8, each}, {300, each}, {9000, each}}); }

TEST_P(Lineages, GivesTheKnownCountsOfTwentyFounders) {
    const PopulationModel model = published_marrow();
    const std::vector<SimulationRequest> one{{&model}};
    for (const Accuracy accuracy : {Accuracy::fast, Accuracy::reference}) {
        LineageSimulator simulator(chased(Histogram({{1000, 20}}), 240), {}, 1, accuracy, device());
        std::vector<double> cells(7);
        const Observables observables = simulator.grow(one)[0];
        for (const auto& part : observables.by_generation) add_scaled(cells, 1, part);
        EXPECT_THAT(cells, testing::ElementsAre(0, 1, 12, 58, 80, 89, 75));
    }
}

TEST_P(Lineages, CountsDoNotDependOnDeviceTraversalOrSplit) {
    for (const PopulationModel& model : varied_models()) {
        for (const auto& [each, accuracy] :
             {std::pair{1, Accuracy::fast}, {333, Accuracy::fast}, {40, Accuracy::reference}}) {
            const Dilution dilution = chased(three_levels(each), 200);
            LineageSimulator plain(dilution, {}, 7, accuracy, Device::cpu());
            LineageSimulator simulator(dilution, {}, 7, accuracy, device());
            const std::vector<SimulationRequest> whole{{&model, 5}};
            const Observables observables = plain.grow(whole)[0];
            const LineageSimulator::Counts expected = plain.counts(0);
            for (const Traversal traversal : {Traversal::best, Traversal::depth_first}) {
                const Observables found = simulator.grow(whole, traversal)[0];
                EXPECT_EQ(found.by_bin, observables.by_bin);
                EXPECT_EQ(found.by_generation, observables.by_generation);
                EXPECT_EQ(simulator.counts(0), expected);
            }

            simulator.grow(std::vector<SimulationRequest>{{&model, 5, 0, 2}, {&model, 5, 1, 2}});
            LineageSimulator::Counts halves = simulator.counts(0);
            std::ranges::transform(halves, simulator.counts(1), halves.begin(), std::plus());
            EXPECT_EQ(halves, expected);
        }
    }
}

TEST_P(Lineages, FollowsThinLineagesBeyondThirtyTwoGenerations) {
    const PopulationModel model{{{"leaky", 1, Law{Shape::normal, 5, 1}, {}, {}, {}, 0, 0.45}}, {}, Start::birth};
    const Dilution dilution = chased(Histogram({{1000, 200}}), 200, 0);
    const std::vector<SimulationRequest> one{{&model}};
    LineageSimulator simulator(dilution, {}, 1, Accuracy::fast, device());
    LineageSimulator plain(dilution, {}, 1, Accuracy::fast, Device::cpu());
    simulator.grow(one, Traversal::depth_first);
    plain.grow(one);
    EXPECT_GT(simulator.counts(0)[40], 100);
    EXPECT_EQ(simulator.counts(0), plain.counts(0));
}

/// Each mean of 100 replicas must lie within five standard errors of the exact value.
void expect_agreement(const PopulationModel& model, const Dilution& dilution, Columns Observables::*list,
                      Device device) {
    std::vector<SimulationRequest> requests;
    for (std::uint32_t replica = 0; replica < 100; ++replica) requests.push_back({&model, replica});
    LineageSimulator simulator(dilution, model.label, 3, Accuracy::fast, device);
    const std::vector<Observables> replicas = simulator.grow(requests);
    const Columns exact = expected_observables(model, dilution, reference_resolution).*list;
    for (std::size_t k = 0; k < exact.size(); ++k) {
        for (std::size_t i = 0; i < exact[k].size(); ++i) {
            std::vector<double> cells;
            cells.reserve(replicas.size());
            for (const Observables& observables : replicas)
                cells.push_back(i < (observables.*list)[k].size() ? (observables.*list)[k][i] : 0);
            const auto [mean, sd] = moments_of(cells);
            EXPECT_NEAR(mean, exact[k][i], 5 * sd / 10 + 0.5) << model.populations[k].name << " " << i;
        }
    }
}

TEST_P(Lineages, AgreeWithTheExactGenerations) {
    for (const PopulationModel& model : varied_models())
        expect_agreement(model, chased(three_levels(2000), 120), &Observables::by_generation, device());
}

TEST_P(Lineages, AgreeWithTheExactHistogramOfEventsAndOfABlurredLabel) {
    std::vector<Histogram::Row> events(5000);
    for (std::size_t i = 0; i < events.size(); ++i) events[i] = {2000 + 0.5 * static_cast<double>(i), 1};
    PopulationModel model = published_marrow();
    expect_agreement(model, chased(Histogram(events), 120), &Observables::by_bin, device());
    model.label = {0.5, 0.004, 0.05};
    const auto cytometer =
        std::make_shared<Cytometer>(Bins(30, 50, 1e4), 60, Autofluorescence{Histogram({{40, 1}}), 15});
    expect_agreement(model, {Histogram({{900, 2000}}), cytometer, 120}, &Observables::by_bin, device());
}

VIVACE_ON_EVERY_BACKEND(Lineages);

}  // namespace
}  // namespace vivace::proliferation
