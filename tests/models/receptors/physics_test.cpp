// Stepping against known answers. A tolerance is about four standard errors of the run that it follows.

#include "models/receptors/trial.hpp"
#include "vivace/models/receptors/system/affinity.hpp"

namespace vivace::receptors {
namespace {

using ReceptorPhysics = test::BackendTest;
constexpr auto euler = Integrator::euler_maruyama;
constexpr auto averaged = Integrator::leimkuhler_matthews;

struct Spreading {
    double squared = 0, kurtosis = 0, alignment = 0;
};

Spreading spreading(const Membrane& membrane, std::span<const Pose> from, std::span<const Pose> to) {
    Spreading mean;
    const auto count = static_cast<double>(from.size());
    for (std::size_t i = 0; i < from.size(); ++i) {
        const Vec2 displacement = membrane.between(from[i], to[i]);
        mean.squared += (displacement.x * displacement.x + displacement.y * displacement.y) / count;
        mean.kurtosis += square(displacement.x * displacement.x + displacement.y * displacement.y) / count;
        mean.alignment += std::cos(to[i].angle - from[i].angle) / count;
    }
    mean.kurtosis /= square(mean.squared);
    return mean;
}

TEST_P(ReceptorPhysics, FreeParticlesDiffuse) {
    const System system = gated_system(1e5, 0, 0, 20000);
    for (const Scheme scheme : {Scheme::multirate, Scheme::plain}) {
        Trial trial(system, automatic_method(system, 0, averaged, scheme), 1, context());
        const std::vector<Pose> start = trial.poses();
        for (const double time : {16.384, 1048.576}) {
            if (scheme == Scheme::plain && time > 20) continue;
            trial.run_to(time);
            const Spreading found = spreading(system.membrane, start, trial.poses());
            EXPECT_NEAR(found.squared / (4 * 0.8836 * time), 1, 0.03);
            EXPECT_NEAR(found.kurtosis, 2, 0.06);
            EXPECT_NEAR(found.alignment, std::exp(-0.0736459 * time), 0.02);
        }
    }
}

TEST_P(ReceptorPhysics, EachSpeciesDiffusesAtItsOwnRateInEveryMethod) {
    System system;
    system.membrane.size = {4e4, 1e4};
    system.species = {
        {"quick", 4000, 2, 2.5, 0.3}, {"slow", 4000, 5, 0.2, 0.05}, {"anchored", 100, 3, 0, 0}, {"absent", 0, 9, 7, 1}};
    for (const auto& [integrator, scheme, precision] : {std::tuple{averaged, Scheme::multirate, Precision::full},
                                                        {euler, Scheme::plain, Precision::single},
                                                        {averaged, Scheme::plain, Precision::full}}) {
        Method method = automatic_method(system, 0.005, integrator, scheme);
        method.precision = precision;
        Trial trial(system, method, 1, context());
        const std::vector<Pose> start = trial.poses();
        trial.run_to(3);
        const std::vector<Pose> end = trial.poses();
        for (int s = 0; s < 3; ++s) {
            const Species& species = system.species[s];
            const auto part = [&](const std::vector<Pose>& all) {
                return std::span(all).subspan(4000 * s, species.count);
            };
            const Spreading found = spreading(system.membrane, part(start), part(end));
            EXPECT_NEAR(found.squared, 12 * species.diffusion, 0.065 * 12 * species.diffusion) << species.name;
            EXPECT_NEAR(found.alignment, std::exp(-3 * species.rotational_diffusion), s == 2 ? 1e-12 : 0.04);
        }
    }
}

TEST_P(ReceptorPhysics, AMillimeterWithAHundredParticlesRunsPastFourBillionSteps) {
    const System system = gated_system(1e6, 0, 50, 50);
    Trial trial(system, automatic_method(system), 12, context());
    const std::vector<Pose> start = trial.poses();
    trial.run_to(4e7);
    EXPECT_GT(trial.clock, std::int64_t{1} << 33);
    EXPECT_NEAR(spreading(system.membrane, start, trial.poses()).squared / (4 * 0.8836 * 4e7), 1, 0.12);
    EXPECT_EQ(trial.tally.misses, 0);
}

TEST_P(ReceptorPhysics, WallsKeepParticlesInAndEvenlySpread) {
    System system = gated_system(0, 0, 1, 0);
    system.membrane = {{60, 30}, Boundary::reflecting};
    for (const Scheme scheme : {Scheme::multirate, Scheme::plain}) {
        Trial trial(system, automatic_method(system, 0.008, averaged, scheme), 3000, context());
        const std::vector<Pose> corner{{{0, 0}, 0}};
        for (int replica = 0; replica < trial.options.replicas; ++replica) trial.ensemble->place(replica, corner);
        trial.run_to(80);
        // The slowest mode across a side L decays as exp(-D (pi / L)^2 t).
        std::array<double, 2> modes{};
        for (const Pose& pose : trial.poses()) {
            ASSERT_TRUE(pose.x >= 0 && pose.x <= 60 && pose.y >= 0 && pose.y <= 30);
            modes = {modes[0] + std::cos(pi * pose.x / 60) / 3000, modes[1] + std::cos(pi * pose.y / 30) / 3000};
        }
        EXPECT_NEAR(modes[0], std::exp(-0.8836 * square(pi / 60) * 80), 0.02);
        EXPECT_NEAR(modes[1], std::exp(-0.8836 * square(pi / 30) * 80), 0.04);
    }
}

/// A well so deep that a pair is caught on entering it, and stays. Each catch is counted, and placed anew.
double mean_time_to_meet(const Context& context, int replicas, int looks) {
    System system = gated_system(100, 0, 1, 1);
    system.gated = Gated{1e4, 10, 10, pi, {}};
    constexpr double between_looks = 16.384;
    Trial trial(system, automatic_method(system, 0.001, euler), replicas, context);
    int catches = 0;
    for (int look = 1; look <= looks; ++look) {
        trial.run_to(look * between_looks);
        const std::vector<std::int64_t> counts = trial.ensemble->count();
        for (int r = 0; r < trial.options.replicas; ++r) {
            if (counts[r * trial.ensemble->layout().width() + CountLayout::bonds] == 0) continue;
            trial.ensemble->place(r, starting_poses(system, {}, 1 + look, trial.options.first_replica + r));
            ++catches;
        }
    }
    return replicas * looks * between_looks / all_sum(context.ranks, catches) - between_looks / 2;
}

TEST_P(ReceptorPhysics, TwoParticlesMeetWhenTheorySays) {
    EXPECT_NEAR(mean_time_to_meet(context(), 200, 600) / 952, 1, 0.09);
}

TEST_P(ReceptorPhysics, SlowTwoParticlesMeetWhenTheorySays) {
    EXPECT_NEAR(mean_time_to_meet(context(), 1000, 1200) / 952, 1, 0.03);
}

TEST_P(ReceptorPhysics, APairFollowsBoltzmannButNotUnderEulersLongStep) {
    const System system = patchy_system(24, 0, 1, 1, 8);
    Trial good(system, automatic_method(system, 0.008), 256, context());
    EXPECT_NEAR(good.sample(300, 2800, 5).bonds(), 0.4614, 0.015);
    EXPECT_NEAR(good.mean(CountLayout::bond_length), 6.1201, 0.007);
    Trial bad(system, automatic_method(system, 0.008, euler), 256, context());
    EXPECT_NEAR(bad.sample(300, 2800, 5).bonds(), 0.429, 0.015);
}

TEST_P(ReceptorPhysics, SlowAPairFollowsBoltzmannInBothPrecisions) {
    const System system = patchy_system(24, 0, 1, 1, 8);
    for (const Precision precision : {Precision::single, Precision::full}) {
        Method method = automatic_method(system, 0.008);
        method.precision = precision;
        Trial trial(system, method, 512, context());
        EXPECT_NEAR(trial.sample(300, 5300, 5).bonds(), 0.4614, 0.009);
        EXPECT_NEAR(trial.mean(CountLayout::bond_length), 6.1201, 0.004);
    }
}

// Noise with short tails breaks too few bonds: with only five moments, this pair is bound 0.826 of the time.
TEST_P(ReceptorPhysics, SlowAPairFollowsBoltzmannInADeeperWell) {
    const System system = patchy_system(24, 0, 1, 1, 10);
    Trial trial(system, automatic_method(system, 0.008), 2048, context());
    EXPECT_NEAR(trial.sample(1300, 5300, 5).bonds(), 0.8179, 0.005);
    EXPECT_NEAR(trial.mean(CountLayout::bond_length), 6.0615, 0.004);
}

TEST_P(ReceptorPhysics, AnUnequalPairWithOneAnchoredFollowsBoltzmann) {
    System system;
    system.membrane.size = {26, 21};
    system.site_kinds = {"a", "b"};
    system.species = {{"anchored", 1, 4.5, 0, 0, 1, {{0, 0.3}, {0, 2.1}}}, {"mobile", 1, 2, 1.7, 0.31, 1, {{1, 1.0}}}};
    system.rules = {{"ab", {0, 1}, 8, 1.5, 0.4}};
    const double bound = 2 * association_constant(system.rules[0], 6.5, 200);
    const double within_range = 2 * association_constant({"", {}, 0, 1.5, 0.4}, 6.5, 200);
    const double excluded = pi * 6.5 * 6.5 * (1 - std::sqrt(pi / 200) + 1.0 / 200);
    Trial trial(system, automatic_method(system), 256, context());
    EXPECT_NEAR(trial.sample(200, 1200, 2).bonds(), bound / (bound + 26 * 21 - excluded - within_range), 0.018);
}

TEST_P(ReceptorPhysics, AGatedPairIsBoundAsOftenAsInTheOracle) {
    const System system = gated_system(24, 0, 1, 1);
    Trial trial(system, automatic_method(system, 0.001, euler), 128, context());
    EXPECT_NEAR(trial.sample(300, 1300, 2).bonds(), 0.690, 0.015);
    EXPECT_NEAR(trial.mean(CountLayout::bond_length), 6.228, 0.008);
}

TEST_P(ReceptorPhysics, SlowAGatedPairIsBoundAsOftenAsInTheOracle) {
    const System system = gated_system(24, 0, 1, 1);
    Trial trial(system, automatic_method(system, 0.001, euler), 512, context());
    EXPECT_NEAR(trial.sample(300, 3300, 5).bonds(), 0.690, 0.006);
    EXPECT_NEAR(trial.mean(CountLayout::bond_length), 6.228, 0.005);
}

TEST_P(ReceptorPhysics, ManyBodiesMatchMonteCarlo) {
    const System system = patchy_system(200, 0, 20, 20, 10);
    Trial trial(system, automatic_method(system, 0.008), 6, context());
    EXPECT_NEAR(trial.sample(3000, 8000, 20).bonds(), 12.15, 1.2);
    EXPECT_NEAR(trial.units(), 1.80, 0.7);
}

TEST_P(ReceptorPhysics, SlowManyBodiesMatchMonteCarlo) {
    const System system = patchy_system(200, 0, 20, 20, 10);
    Trial trial(system, automatic_method(system, 0.008), 32, context());
    EXPECT_NEAR(trial.sample(5000, 17500, 20).bonds(), 12.15, 0.35);
    EXPECT_NEAR(trial.units(), 1.80, 0.2);
}

void expect_schemes_agree(const Context& context, int replicas, double end) {
    const System system = gated_system(1000, 8, 112, 120);
    Trial fast(system, automatic_method(system, 0.004, euler), replicas, context);
    Trial plain(system, automatic_method(system, 0.004, euler, Scheme::plain), replicas, context);
    fast.sample(end / 4, end, 16.384);
    plain.sample(end / 4, end, 16.384);
    for (const int place : {CountLayout::bonds, fast.record.layout().motif(0), fast.record.layout().size(3)}) {
        const ReplicaMean one = fast.estimate(place);
        const ReplicaMean other = plain.estimate(place);
        EXPECT_NEAR(one.mean, other.mean, 4 * std::hypot(one.sd, other.sd) / std::sqrt(replicas));
    }
    EXPECT_LT(3 * fast.tally.fine_steps, plain.tally.fine_steps);
    EXPECT_EQ(plain.tally.misses + plain.tally.leaps, 0);
}

TEST_P(ReceptorPhysics, TheMultirateSchemeAgreesWithThePlainOne) { expect_schemes_agree(context(), 12, 1000); }

TEST_P(ReceptorPhysics, SlowTheMultirateSchemeAgreesWithThePlainOne) { expect_schemes_agree(context(), 32, 8000); }

/// Over many copies of one unequal pair in contact: the mean and its variance of each particle's move in x, y and
/// angle, and of their squares.
std::vector<std::array<double, 2>> moves_of_a_pair(System system, Scheme scheme, double first_degrees,
                                                   const Context& context) {
    constexpr int replicas = 3000;
    system.species[dimer].diffusion /= 3;
    const double displacement = 40 * degree;
    const std::vector<Pose> start{
        {{50, 50}, displacement + first_degrees * degree},
        {{50 + 6.3 * std::cos(displacement), 50 + 6.3 * std::sin(displacement)}, displacement + pi}};
    Trial trial(system, automatic_method(system, 0.002, averaged, scheme), replicas, context);
    for (int replica = 0; replica < trial.options.replicas; ++replica) trial.ensemble->place(replica, start);
    trial.run_to(1.1);
    const std::vector<Pose> poses = trial.poses();
    std::vector<std::array<double, 2>> moments(12);
    for (std::size_t i = 0; i < poses.size(); ++i) {
        const Pose& from = start[i % 2];
        const std::array moves{poses[i].x - from.x, poses[i].y - from.y, std::sin(poses[i].angle - from.angle)};
        for (int k = 0; k < 6; ++k) {
            const double value = k < 3 ? moves[k] : square(moves[k - 3]);
            moments[i % 2 * 6 + k][0] += value / replicas;
            moments[i % 2 * 6 + k][1] += value * value / replicas;
        }
    }
    for (auto& [mean, variance] : moments) variance = (variance - mean * mean) / replicas;
    return moments;
}

// With the dimer's gate closed the forces are not opposite, and the pair swims. A tilted patch pulls sideways.
TEST_P(ReceptorPhysics, AnIsolatedPairMovesAsTwoParticlesDo) {
    for (const auto& [system, degrees] :
         {std::pair{gated_system(100, 0, 1, 1), 80}, {patchy_system(100, 0, 1, 1, 14), 12}}) {
        const auto isolated = moves_of_a_pair(system, Scheme::multirate, degrees, context());
        const auto plain = moves_of_a_pair(system, Scheme::plain, degrees, context());
        for (std::size_t k = 0; k < plain.size(); ++k)
            EXPECT_NEAR(isolated[k][0], plain[k][0], 4 * std::sqrt(isolated[k][1] + plain[k][1]))
                << degrees << ", " << k;
        const int driven = system.gated ? 0 : 2;
        EXPECT_LT(isolated[driven][0] * (system.gated ? -1 : 1), -10 * std::sqrt(isolated[driven][1]));
    }
}

TEST_P(ReceptorPhysics, SlowBondsFollowMassAction) {
    const System system = patchy_system(2500, 12, 168, 180, 12);  // a sixteenth of the paper's membrane
    Trial trial(system, automatic_method(system, 0.008), 16, context());
    EXPECT_NEAR(16 * trial.sample(80000, 100000, 200).bonds(), 757, 50);
}

TEST_P(ReceptorPhysics, BondsRiseAsInAnIndependentProgram) {
    Trial trial(tnf_2012(), automatic_method(tnf_2012()), 9, context());
    trial.sample(131.072, 1048.576, 917.504);
    EXPECT_NEAR(trial.record.estimate(CountLayout::bonds, 0).mean, 60.6, 13);
    EXPECT_NEAR(trial.record.estimate(CountLayout::bonds, 1).mean, 112.9, 16);
    EXPECT_EQ(trial.tally.clamps, 0);
}

TEST_P(ReceptorPhysics, SlowThePapersCaseLevelsOff) {
    Trial trial(tnf_2012(), automatic_method(tnf_2012()), 1, context());
    EXPECT_NEAR(trial.sample(10000, 100000, 100).bonds(), 127, 4);
    EXPECT_NEAR(trial.units(), 0.98, 0.15);
    EXPECT_NEAR(trial.of_size(3), 2.66, 0.25);
    EXPECT_NEAR(trial.of_size(4), 0.064, 0.03);
}

VIVACE_ON_EVERY_BACKEND(ReceptorPhysics);

}  // namespace
}  // namespace vivace::receptors
