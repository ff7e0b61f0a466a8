// What can be said without stepping: forces, affinities, noise and statistics.

#include "vivace/models/receptors/dynamics/laws.hpp"

#include "models/receptors/trial.hpp"
#include "vivace/models/receptors/dynamics/motion.hpp"
#include "vivace/models/receptors/system/affinity.hpp"

namespace vivace::receptors {
namespace {

/// The first particle is at the origin.
struct Encounter {
    int first, second;
    Vec2 at;
    double first_degrees, second_degrees;
};

/// The force and torque on the first particle, the same on the second, and whether they are bonded.
template <class Law> std::vector<double> forces_in(const System& system, const Encounter& pair) {
    Columns columns(Device::cpu());
    const Law law(system, columns);
    const auto angle = [](double degrees) {
        return static_cast<std::uint32_t>(std::llround(degrees * degree * units_per_radian));
    };
    const auto apart = separation<typename Law::Real, 1>(pair.at.x, pair.at.y);
    const auto forces =
        forces_between(law, {pair.first, pair.second}, apart, {angle(pair.first_degrees), angle(pair.second_degrees)});
    std::vector<double> result;
    for (const int end : {0, 1}) {
        const auto across = forces.across * (1 - 2 * end);
        result.insert(result.end(), {(forces.along[end] * apart.x - across * apart.y)[0],
                                     (forces.along[end] * apart.y + across * apart.x)[0], forces.torque[end][0]});
    }
    result.push_back(forces.bond[0] >= 0 ? 1 : 0);
    return result;
}

template <template <class> class Law>
void expect_forces(const System& system, const Encounter& pair, const std::vector<double>& expected) {
    EXPECT_THAT(forces_in<Law<float>>(system, pair), testing::Pointwise(testing::DoubleNear(1e-3), expected));
    EXPECT_THAT(forces_in<Law<double>>(system, pair), testing::Pointwise(testing::DoubleNear(1e-4), expected));
}

TEST(ReceptorLaws, TheGatedLawGivesTheWorkedValues) {
    const System system = tnf_2012();
    expect_forces<GatedLaw>(system, {dimer, ligand, {6.5, 0}, 20, 170},
                            {2.61336, 0, -1.33398, -2.61336, 0, 1.09631, 1});
    expect_forces<GatedLaw>(system, {dimer, ligand, {6.5, 0}, 75, 170}, {2.61336, 0, -1.60793, 4.23910, 0, 1.09631, 0});
    expect_forces<GatedLaw>(system, {dimer, dimer, {6.5, 0}, 0, 0}, {-4.23910, 0, 0, 4.23910, 0, 0, 0});
    expect_forces<GatedLaw>(system, {monomer, monomer, {0, 7}, -80, 120},
                            {0, 2.46139, -4.49663, 0, -2.46139, -13.15577, 1});
    expect_forces<GatedLaw>(system, {monomer, ligand, {5, 4}, 10, 0},
                            {1.92020, 1.53616, 1.00708, -1.92020, -1.53616, -30.24235, 1});
    expect_forces<GatedLaw>(system, {dimer, ligand, {10.01, 0}, 20, 170}, {0, 0, 0, 0, 0, 0, 0});
}

TEST(ReceptorLaws, ThePatchyLawGivesTheWorkedValues) {
    const System system = patchy_system(100, 0, 1, 1, 10);
    expect_forces<PatchyLaw>(system, {dimer, ligand, {6.5, 0}, 5, 172},
                             {2.89380, 2.01887, -16.73904, -2.89380, -2.01887, 29.86170, 1});
    expect_forces<PatchyLaw>(system, {dimer, ligand, {4, 4}, 40, 228},
                             {-4.06780, -1.32422, 25.86327, 4.06780, 1.32422, -14.88897, 1});
}

/// The definition, with a sum over all pairs of sites.
double patchy_energy(const System& system, const Encounter& pair) {
    const double r = std::hypot(pair.at.x, pair.at.y);
    const double contact = system.contact(pair.first, pair.second);
    double energy = system.stiffness * square(std::max(0.0, 1 - r / contact));
    for (const Species::Site& own : system.species[pair.first].sites) {
        for (const Species::Site& other : system.species[pair.second].sites) {
            for (const Rule& rule : system.rules) {
                if (!rule.joins(own.kind, other.kind)) continue;
                const auto aligned = [&](double angle) {
                    const double cosine = (std::cos(angle) * pair.at.x + std::sin(angle) * pair.at.y) / r;
                    return square(std::max(0.0, 1 - (1 - cosine) / (1 - std::cos(rule.half_angle))));
                };
                energy -= rule.depth * square(1 - square(std::clamp((r - contact) / rule.range, 0.0, 1.0))) *
                          aligned(pair.first_degrees * degree + own.angle) *
                          aligned(pair.second_degrees * degree + other.angle + pi);
            }
        }
    }
    return energy;
}

TEST(ReceptorLaws, PatchyForcesAreTheEnergysGradientForUnevenSitesAndRadii) {
    System system;
    system.stiffness = 150;
    system.site_kinds = {"a", "b", "c"};
    system.species = {{"small", 1, 2, 1, 1, 1, {{0, 0.2}, {1, 2.0}, {0, -1.7}}},
                      {"large", 1, 4.5, 1, 1, 1, {{2, 1.0}, {1, -2.1}}}};
    system.rules = {{"ac", {0, 2}, 9, 1.5, 0.9}, {"bb", {1, 1}, 5, 3, 0.5}, {"bc", {1, 2}, 7, 2, 0.7}};
    RandomStream random(1, 0);
    int bonded = 0;
    for (int trial = 0; trial < 2000; ++trial) {
        const int first = trial % 2;
        const int second = trial / 2 % 2;
        const double r = system.contact(first, second) - 1 + 4.5 * random.uniform();
        const double direction = 2 * pi * random.uniform();
        Encounter pair{first,
                       second,
                       {r * std::cos(direction), r * std::sin(direction)},
                       360 * random.uniform(),
                       360 * random.uniform()};
        const auto slope = [&](double& coordinate) {
            coordinate += 1e-6;
            const double above = patchy_energy(system, pair);
            coordinate -= 2e-6;
            const double below = patchy_energy(system, pair);
            coordinate += 1e-6;
            return (above - below) / 2e-6;
        };
        const bool attracts = patchy_energy(system, pair) <
                              system.stiffness * square(std::max(0.0, 1 - r / system.contact(first, second))) - 1e-12;
        const std::vector<double> found = forces_in<PatchyLaw<double>>(system, pair);
        const std::vector<double> expected{
            slope(pair.at.x),       slope(pair.at.y),  -slope(pair.first_degrees) / degree,
            -slope(pair.at.x),      -slope(pair.at.y), -slope(pair.second_degrees) / degree,
            attracts ? 1 : found[6]};
        ASSERT_THAT(found, testing::Pointwise(testing::DoubleNear(1e-4), expected)) << trial;
        bonded += attracts ? 1 : 0;
    }
    EXPECT_GT(bonded, 100);
}

TEST(ReceptorLaws, ParticlesOnOneSpotFeelFiniteForces) {
    const Encounter pair{dimer, ligand, {0, 0}, 0, 0};
    const auto finite = testing::Each(testing::Truly([](double x) { return std::isfinite(x); }));
    EXPECT_THAT(forces_in<GatedLaw<float>>(tnf_2012(), pair), finite);
    EXPECT_THAT(forces_in<PatchyLaw<float>>(patchy_system(100, 0, 1, 1, 10), pair), finite);
}

TEST(ReceptorLaws, AffinitiesMatchQuadratureAndInvert) {
    for (const auto& [depth, constant] : {std::pair{6, 14.888}, {10, 351.04}, {14, 11928}, {20, 3.0027e6}}) {
        const Rule rule{"", {}, static_cast<double>(depth), 2, 20 * degree};
        EXPECT_NEAR(association_constant(rule, 6, 200) / constant, 1, 1e-4);
        EXPECT_NEAR(depth_for(constant, rule, 6, 200).value(), depth, 1e-4);
    }
    EXPECT_FALSE(depth_for(1e-3, {"", {}, 0, 2, 20 * degree}, 6, 200));
}

TEST(ReceptorLaws, BearingsAreAsExactAsStated) {
    for (int i = 0; i < 10000; ++i) {
        const double angle = 2 * pi * i / 10000;
        const auto error = [&](Angles<1> found) { return std::remainder(found[0] / units_per_radian - angle, 2 * pi); };
        ASSERT_NEAR(error(bearing<float, 1>(std::cos(angle), std::sin(angle))), 0, 3e-7);
        ASSERT_NEAR(error(bearing<double, 1>(std::cos(angle), std::sin(angle))), 0, 3e-9);
    }
}

template <int Bits> void expect_moments_of_the_normal(int highest) {
    constexpr std::array normal{1, 0, 1, 0, 3, 0, 15, 0, 105, 0};
    for (int power = 1; power <= highest; ++power) {
        double moment = 0;
        for (std::uint32_t level = 0; level < 1U << Bits; ++level)
            moment += std::pow(matched_normal<Bits, 1>(level)[0], power) / (1 << Bits);
        EXPECT_NEAR(moment, normal[power], 1e-6 + 1e-5 * normal[power]) << Bits << " bits, power " << power;
    }
}

TEST(ReceptorLaws, TheFineNoiseHasTheFirstMomentsOfTheNormal) {
    expect_moments_of_the_normal<GatedLaw<float>::noise_bits>(5);
    expect_moments_of_the_normal<PatchyLaw<float>::noise_bits>(9);
}

TEST(ReceptorLaws, BandsUseStudentsT) {
    for (const auto& [freedom, point] :
         {std::pair{1, 12.7062}, {2, 4.30265}, {7, 2.36462}, {31, 2.03951}, {1000, 1.96234}})
        EXPECT_NEAR(student_975(freedom), point, 1e-4);
    EXPECT_NEAR(replica_mean({1, 2, NAN, 3}).margin, 4.30265 / std::sqrt(3), 1e-4);
    EXPECT_TRUE(std::isnan(replica_mean({1}).margin));
}

TEST(ReceptorLaws, TheAutomaticMethodSuitsThePapersCase) {
    const Method method = automatic_method(tnf_2012());
    EXPECT_EQ(method.step, 0.004);
    EXPECT_EQ(method.span, 64);
    EXPECT_EQ(method.levels, 4);
    EXPECT_NEAR(method.reach(tnf_2012(), 3), 48.05, 0.01);
    EXPECT_EQ(automatic_step(patchy_system(24, 0, 1, 1, 8), Integrator::leimkuhler_matthews), 0.008);
    EXPECT_EQ(automatic_step(patchy_system(24, 0, 1, 1, 8), Integrator::euler_maruyama), 0.001);
    EXPECT_EQ(automatic_method(gated_system(1e6, 0, 50, 50)).precision, Precision::single);
    EXPECT_EQ(automatic_method(gated_system(1e7, 0, 50, 50)).precision, Precision::full);
}

}  // namespace
}  // namespace vivace::receptors
