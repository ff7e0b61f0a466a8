#include "vivace/models/cardiac/population/population.hpp"

#include <bit>

#include "support.hpp"
#include "vivace/models/cardiac/ionic/built_in_cells.hpp"
#include "vivace/numerics/random_stream.hpp"

namespace vivace::cardiac {
namespace {

constexpr Pulses usual_pulses{.amplitude = 52, .duration = 1, .start = 10};

/// With each of four conductances between half and twice the model's, and periods of their own.
std::vector<Population::Member> random_cells(const CellKind& published, std::size_t count) {
    std::vector<Population::Member> members(count, {published, usual_pulses});
    RandomStream random(7, 0);
    for (Population::Member& member : members) {
        for (const char* name : {"gNa", "gCaL", "gKr", "gKs"}) {
            if (double* own = member.cell.parameter(name)) *own *= std::exp2(2 * random.uniform() - 1);
        }
        member.pulses.period = 700 + 600 * random.uniform();
    }
    return members;
}

Population paced(std::vector<Population::Member> members, int beats, AdaptiveStepping stepping = {.tolerance = 0.01},
                 Device device = Device::cpu()) {
    Population cells(std::move(members), std::move(stepping), device);
    cells.advance(beats - 1, Population::whole_beat);
    return cells;
}

std::vector<std::uint64_t> bits_of(Population& cells, std::size_t member) {
    const MemberState& state = cells.states()[member];
    const Biomarkers beat = cells.biomarkers(member);
    std::vector<double> numbers = cells.earlier_durations(member);
    numbers.insert(numbers.end(), state.values.begin(), state.values.end());
    numbers.insert(numbers.end(),
                   {beat.apd90, beat.apd50, beat.peak, beat.qnet, beat.calcium_duration, state.lane.steps[0]});
    std::erase_if(numbers, [](double number) { return std::isnan(number); });
    std::vector<std::uint64_t> bits(numbers.size());
    std::ranges::transform(numbers, bits.begin(), [](double number) { return std::bit_cast<std::uint64_t>(number); });
    return bits;
}

using CardiacPopulation = test::BackendTest;

TEST_P(CardiacPopulation, GivesEachCellTheBitsThatItHasAloneOnTheHost) {
    for (const CellKind& published : built_in_cells()) {
        for (const Precision precision : {Precision::single, Precision::full}) {
            const std::vector<Population::Member> members = random_cells(published, 19);
            Population together = paced(members, 3, {precision, 0.01}, context().device);
            for (const std::size_t i : {0, 9, 18}) {
                Population alone = paced({members[i]}, 3, {precision, 0.01});
                EXPECT_EQ(bits_of(together, i), bits_of(alone, 0)) << published.model->description().name << i;
            }
        }
    }
}

TEST_P(CardiacPopulation, KeepsItsBitsThroughPausesAndTraces) {
    const std::vector<Population::Member> members = random_cells(built_in_cells()[0], 5);
    Population unbroken = paced(members, 2);
    Population paused(members, {.tolerance = 0.01}, context().device);
    for (const double time : {0.0, 10.3, 11.0, 250.0}) paused.advance(0, time);
    paused.advance(1, 0);
    std::vector<BeatTrace> traces;
    paused.trace(Population::whole_beat, traces);
    for (std::size_t i = 0; i < members.size(); ++i) {
        EXPECT_EQ(bits_of(paused, i), bits_of(unbroken, i));
        EXPECT_EQ(traces[i].back().time, members[i].pulses.period);
        EXPECT_EQ(std::ranges::max(traces[i], {}, &BeatPoint<double>::voltage).voltage, unbroken.biomarkers(i).peak);
    }
}

TEST_P(CardiacPopulation, ACellThatRunsAwayFailsAlone) {
    std::vector<Population::Member> members(3, {built_in_cells()[0], usual_pulses});
    members[1].pulses.amplitude = 1e5;
    Population cells = paced(members, 2, {.tolerance = 0.01}, context().device);
    Population sound = paced({members[0]}, 2);
    EXPECT_EQ(bits_of(cells, 2), bits_of(sound, 0));
    EXPECT_THAT(test::message_of<NumericalError>([&] { cells.require_sound(); }), testing::HasSubstr("ms into beat 1"));
}

VIVACE_ON_EVERY_BACKEND(CardiacPopulation);

TEST(CardiacAdaptiveStep, KeepsItsErrorsOnRandomCells) {
    for (const CellKind& published : built_in_cells()) {
        const std::vector<Population::Member> members = random_cells(published, 16);
        Population exact = paced(members, 10, {.tolerance = 1e-4});
        for (const Precision precision : {Precision::single, Precision::full}) {
            Population cells = paced(members, 10, {precision, published.model->description().limits.tolerance});
            for (std::size_t i = 0; i < members.size(); ++i) {
                SCOPED_TRACE(fmt::format("{} {}", published.model->description().name, i));
                const Biomarkers found = cells.biomarkers(i);
                const Biomarkers known = exact.biomarkers(i);
                EXPECT_NEAR(found.apd90, known.apd90, 0.5);
                EXPECT_NEAR(found.peak, known.peak, 0.2);
                EXPECT_EQ(found.is_abnormal(), known.is_abnormal());
                if (!published.model->calcium()) continue;
                EXPECT_NEAR(found.qnet, known.qnet, 0.001);
                EXPECT_NEAR(found.calcium_peak / known.calcium_peak, 1, 0.02);
                EXPECT_NEAR(found.calcium_duration / known.calcium_duration, 1, 0.01);
            }
        }
    }
}

TEST(CardiacAdaptiveStep, DoesNotReleaseCalciumTwiceInAWeakAtrialCell) {
    const CellKind cell = *std::ranges::find(built_in_cells(), "courtemanche",
                                             [](const CellKind& own) { return own.model->description().name; });
    std::vector<Population::Member> members;
    for (const double factor : {0.35, 0.4, 0.45, 0.5, 0.55, 0.6})
        *members.emplace_back(Population::Member{cell, usual_pulses}).cell.parameter("gCaL") *= factor;
    Population cells = paced(members, 1);
    Population exact = paced(members, 1, {.tolerance = 1e-4});
    for (std::size_t i = 0; i < members.size(); ++i)
        EXPECT_NEAR(cells.biomarkers(i).apd90, exact.biomarkers(i).apd90, 1);
}

TEST(CardiacAdaptiveStep, IsSmoothInAConductance) {
    for (const CellKind& published : built_in_cells()) {
        if (!published.model->find_parameter("gKr")) continue;
        // Courtemanche's release of calcium is all but a switch.
        const double allowed = published.model->description().name == "courtemanche" ? 0.15 : 0.02;
        for (const double tolerance : {0.01, 0.001}) {
            for (const double factor : {0.6, 0.83, 1.0, 1.4}) {
                constexpr double tiny = 1.5e-8, wide = 0.02;
                std::vector<Population::Member> members(4, {published, usual_pulses});
                const std::array changes{0.0, tiny, -wide, wide};
                for (std::size_t i = 0; i < 4; ++i) *members[i].cell.parameter("gKr") *= factor + changes.at(i);
                Population cells = paced(members, 2, {.tolerance = tolerance});
                const auto apd90 = [&](std::size_t i) { return cells.biomarkers(i).apd90; };
                EXPECT_NEAR((apd90(1) - apd90(0)) / tiny / ((apd90(3) - apd90(2)) / (2 * wide)), 1, allowed)
                    << published.model->description().name << ' ' << tolerance << ' ' << factor;
            }
        }
    }
}

TEST(CardiacAdaptiveStep, APulseThatOutlastsItsPeriodGoesOnInTheNext) {
    Population straddling =
        paced({{built_in_cells()[0], {.amplitude = 52, .duration = 1, .start = 499.6, .period = 500}}}, 2);
    Population within =
        paced({{built_in_cells()[0], {.amplitude = 52, .duration = 1, .start = 499.6, .period = 990}}}, 1);
    EXPECT_NEAR(straddling.biomarkers(0).peak, within.biomarkers(0).peak, 0.1);
}

/// Of straight lines through these corners, with a pulse from 10 to 11 ms.
Biomarkers biomarkers_through(const std::vector<std::array<double, 2>>& corners) {
    BeatTrace trace;
    for (const auto& [time, voltage] : corners) trace.push_back({time, voltage, 0});
    const Thresholds thresholds{.weak_activation = -30};
    return biomarkers_of(record_of(trace, 10, thresholds), {10, 11, thresholds, 0, trace.back().voltage});
}

TEST(CardiacBiomarkers, AreThoseOfATriangle) {
    const Biomarkers beat = biomarkers_through({{0, -80}, {10, -80}, {11, 20}, {211, -80}, {500, -80}});
    EXPECT_NEAR(beat.latency, 0.8, 1e-12);
    EXPECT_NEAR(beat.apd50, 100.2, 1e-12);
    EXPECT_NEAR(beat.apd90, 180.2, 1e-12);
    EXPECT_NEAR(beat.triangulation, 80, 1e-12);
    EXPECT_EQ(beat.upstroke_velocity, 100);
    EXPECT_FALSE(beat.is_abnormal());
}

TEST(CardiacBiomarkers, TellAnAfterdepolarizationFromADomeAndFromAFailure) {
    const Biomarkers dome = biomarkers_through({{0, -80}, {10, -80}, {11, 20}, {30, -20}, {80, 10}, {300, -80}});
    EXPECT_FALSE(dome.is_abnormal());
    const Biomarkers rebound = biomarkers_through({{0, -80}, {10, -80}, {11, 20}, {300, -25}, {350, 0}, {600, -80}});
    EXPECT_TRUE(rebound.afterdepolarization && !rebound.repolarization_failure);
    const Biomarkers stuck = biomarkers_through({{0, -80}, {10, -80}, {11, 20}, {1000, -20}});
    EXPECT_TRUE(stuck.repolarization_failure && !stuck.afterdepolarization && std::isnan(stuck.apd90));
    EXPECT_TRUE(biomarkers_through({{0, -20}, {10, -20}, {11, 20}, {50, -20}, {1000, -20}}).repolarization_failure);
}

}  // namespace
}  // namespace vivace::cardiac
