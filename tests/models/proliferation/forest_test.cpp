#include "vivace/models/proliferation/lineages/simulator.hpp"

#include "models/proliferation/marrow.hpp"

namespace vivace::proliferation {
namespace {

using Traversal = Forest::Traversal;
using Lineages = test::BackendTest;

/// One for each start, law and way to die.
std::vector<Hypothesis> varied_hypotheses() {
    std::vector<Hypothesis> all;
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
    const Hypothesis hypothesis = published_marrow();
    const std::vector<Planting> one{{&hypothesis}};
    for (const Accuracy accuracy : {Accuracy::fast, Accuracy::reference}) {
        Forest forest(chased(Histogram({{1000, 20}}), 240), {}, 1, accuracy, device());
        std::vector<double> cells(7);
        const Census census = forest.grow(one)[0];
        for (const auto& part : census.by_generation) add_scaled(cells, 1, part);
        EXPECT_THAT(cells, testing::ElementsAre(0, 1, 12, 58, 80, 89, 75));
    }
}

TEST_P(Lineages, CountsDoNotDependOnDeviceTraversalOrSplit) {
    for (const Hypothesis& hypothesis : varied_hypotheses()) {
        for (const auto& [each, accuracy] :
             {std::pair{1, Accuracy::fast}, {333, Accuracy::fast}, {40, Accuracy::reference}}) {
            const Dilution dilution = chased(three_levels(each), 200);
            Forest plain(dilution, {}, 7, accuracy, Device::cpu());
            Forest forest(dilution, {}, 7, accuracy, device());
            const std::vector<Planting> whole{{&hypothesis, 5}};
            const Census census = plain.grow(whole)[0];
            const Forest::Counts expected = plain.counts(0);
            for (const Traversal traversal : {Traversal::best, Traversal::depth_first}) {
                const Census found = forest.grow(whole, traversal)[0];
                EXPECT_EQ(found.by_bin, census.by_bin);
                EXPECT_EQ(found.by_generation, census.by_generation);
                EXPECT_EQ(forest.counts(0), expected);
            }

            forest.grow(std::vector<Planting>{{&hypothesis, 5, 0, 2}, {&hypothesis, 5, 1, 2}});
            Forest::Counts halves = forest.counts(0);
            std::ranges::transform(halves, forest.counts(1), halves.begin(), std::plus());
            EXPECT_EQ(halves, expected);
        }
    }
}

TEST_P(Lineages, FollowsThinLineagesBeyondThirtyTwoGenerations) {
    const Hypothesis hypothesis{{{"leaky", 1, Law{Shape::normal, 5, 1}, {}, {}, {}, 0, 0.45}}, {}, Start::birth};
    const Dilution dilution = chased(Histogram({{1000, 200}}), 200, 0);
    const std::vector<Planting> one{{&hypothesis}};
    Forest forest(dilution, {}, 1, Accuracy::fast, device());
    Forest plain(dilution, {}, 1, Accuracy::fast, Device::cpu());
    forest.grow(one, Traversal::depth_first);
    plain.grow(one);
    EXPECT_GT(forest.counts(0)[40], 100);
    EXPECT_EQ(forest.counts(0), plain.counts(0));
}

/// Each mean of 100 replicas must lie within five standard errors of the exact value.
void expect_agreement(const Hypothesis& hypothesis, const Dilution& dilution, Columns Census::*list, Device device) {
    std::vector<Planting> plantings;
    for (std::uint32_t replica = 0; replica < 100; ++replica) plantings.push_back({&hypothesis, replica});
    Forest forest(dilution, hypothesis.label, 3, Accuracy::fast, device);
    const std::vector<Census> replicas = forest.grow(plantings);
    const Columns exact = expected_census(hypothesis, dilution, reference_resolution).*list;
    for (std::size_t k = 0; k < exact.size(); ++k) {
        for (std::size_t i = 0; i < exact[k].size(); ++i) {
            std::vector<double> cells;
            cells.reserve(replicas.size());
            for (const Census& census : replicas)
                cells.push_back(i < (census.*list)[k].size() ? (census.*list)[k][i] : 0);
            const auto [mean, sd] = moments_of(cells);
            EXPECT_NEAR(mean, exact[k][i], 5 * sd / 10 + 0.5) << hypothesis.populations[k].name << " " << i;
        }
    }
}

TEST_P(Lineages, AgreeWithTheExactGenerations) {
    for (const Hypothesis& hypothesis : varied_hypotheses())
        expect_agreement(hypothesis, chased(three_levels(2000), 120), &Census::by_generation, device());
}

TEST_P(Lineages, AgreeWithTheExactHistogramOfEventsAndOfABlurredLabel) {
    std::vector<Histogram::Row> events(5000);
    for (std::size_t i = 0; i < events.size(); ++i) events[i] = {2000 + 0.5 * static_cast<double>(i), 1};
    Hypothesis hypothesis = published_marrow();
    expect_agreement(hypothesis, chased(Histogram(events), 120), &Census::by_bin, device());
    hypothesis.label = {0.5, 0.004, 0.05};
    const auto cytometer =
        std::make_shared<Cytometer>(Bins(30, 50, 1e4), 60, Autofluorescence{Histogram({{40, 1}}), 15});
    expect_agreement(hypothesis, {Histogram({{900, 2000}}), cytometer, 120}, &Census::by_bin, device());
}

VIVACE_ON_EVERY_BACKEND(Lineages);

}  // namespace
}  // namespace vivace::proliferation
