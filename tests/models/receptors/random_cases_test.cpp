// Small cases drawn across the keys' ranges. Neither the shortcuts of `fast`, nor what should not matter, may move a
// mean by more than four standard errors.

#include "models/receptors/trial.hpp"
#include "vivace/engine/case/model.hpp"
#include "vivace/models/receptors/model.hpp"
#include "vivace/models/receptors/simulate/case.hpp"

namespace vivace::receptors {
namespace {

using ReceptorRandomCases = test::BackendTest;

class CaseDrawer {
public:
    explicit CaseDrawer(int number) : random_(2026, 0, number) {}

    std::string draw() {
        const std::string head = fmt::format("model = 'receptors'\ntime.end = 1\nmembrane.boundary = '{}'\n",
                                             one_in(3) ? "reflecting" : "periodic");
        return head + (one_in(4) ? preset() : patchy());
    }

private:
    bool one_in(int chances) { return random_() % chances == 0; }
    int whole(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
    double spread(double low, double high) { return low * std::pow(high / low, random_.uniform()); }

    /// Of which the discs cover from 1 to 30%.
    std::string membrane(double covered, double cutoff) {
        const double side = std::sqrt(covered / spread(0.01, 0.3));
        const double stretch = spread(1, 1.7);
        return fmt::format("membrane.size = [{}, {}]\n", std::max(side * stretch, 2.1 * cutoff),
                           std::max(side / stretch, 2.1 * cutoff));
    }

    std::string preset() {
        const std::array counts{whole(0, 4), whole(2, 8), whole(2, 8)};
        const std::array forces{spread(2, 12), spread(30, 120)};
        return fmt::format("preset = 'tnf-2012'\ncounts = {{ monomer = {}, dimer = {}, ligand = {} }}\n", counts[0],
                           counts[1], counts[2]) +
               fmt::format("forces = {{ depth = {}, gate = {} }}\n", forces[0], forces[1]) +
               membrane(9 * pi * (counts[0] + counts[1] + counts[2]), 10);
    }

    std::string patchy() {
        std::string species;
        double covered = 0;
        double largest = 0;
        int most_sites = 1;
        for (const char name : {'a', 'b'}) {
            const int count = whole(3, 8);
            const int sites = whole(1, 4);
            const double radius = spread(1, 8);
            const double diffusion = name == 'a' && one_in(5) ? 0 : spread(0.03, 10);
            const double turning = spread(0.1, 10) * 0.75 * diffusion / (radius * radius);
            std::string angles;
            for (int site = 0; site < sites; ++site) angles += fmt::format("{},", 360.0 * site / sites);
            species += fmt::format(
                "[[species]]\nname = '{0}'\ncount = {1}\nradius = {2}\ndiffusion = {3}\nrotational_diffusion = {4}\n"
                "sites.{0} = [{5}]\n",
                name, count, radius, diffusion, turning, angles);
            covered += count * pi * radius * radius;
            largest = std::max(largest, radius);
            most_sites = std::max(most_sites, sites);
        }
        const double range = spread(0.5, 5);
        const double depth = spread(3, 25);
        const double half_angle = spread(12, 170.0 / most_sites);
        const char partner = one_in(4) ? 'b' : 'a';
        const double stiffness = spread(50, 2000);
        return fmt::format("forces.stiffness = {}\n", stiffness) + membrane(covered, 2 * largest + range) + species +
               fmt::format("[[rule]]\nsites = ['b', '{}']\ndepth = {}\nrange = {}\nhalf_angle = {}\n", partner, depth,
                           range, half_angle);
    }

    RandomStream random_;
};

struct Setting {
    System system;
    Method method;
};

Setting setting_of(const std::string& toml, const Context& context) {
    LoadedCase loaded(model(), Document(toml, "drawn.toml"));
    loaded.prepare(context);
    const auto& prepared = dynamic_cast<const SimulateCase&>(loaded.parameters());
    return {prepared.inputs.system, prepared.inputs.method};
}

constexpr int drawn_replicas = 32;

/// Over the second half of `steps` of the first one's steps. The second has `times` as many particles.
void expect_same_means(const Setting& one, const Setting& other, double steps, const Context& context,
                       double times = 1) {
    const double end = steps * one.method.step;
    Trial first(one.system, one.method, drawn_replicas, context);
    Trial second(other.system, other.method, drawn_replicas, context);
    first.sample(end / 2, end, end / 40);
    second.sample(end / 2, end, end / 40);
    for (const int place : {CountLayout::bonds, CountLayout::clusters}) {
        const ReplicaMean a = first.estimate(place);
        const ReplicaMean b = second.estimate(place);
        EXPECT_NEAR(a.mean, b.mean / times, 4 * std::hypot(a.sd, b.sd / times) / std::sqrt(drawn_replicas));
    }
    EXPECT_LE(first.tally.misses, 2);
    EXPECT_LE(first.tally.clamps, 1e-8 * static_cast<double>(first.tally.fine_steps));  // or the run would warn
}

void expect_fast_like_reference(int first, int count, double steps, const Context& context) {
    for (int number = first; number < first + count; ++number) {
        const std::string toml = CaseDrawer(number).draw();
        SCOPED_TRACE(fmt::format("case {}:\n{}", number, toml));
        expect_same_means(setting_of(toml, context), setting_of("accuracy = 'reference'\n" + toml, context), steps,
                          context);
    }
}

void expect_no_effect_of_step(int first, int count, double steps, const Context& context) {
    for (int number = first; number < first + count; ++number) {
        const std::string toml = CaseDrawer(number).draw();
        SCOPED_TRACE(fmt::format("case {}:\n{}", number, toml));
        const Setting usual = setting_of(toml, context);
        expect_same_means(usual, setting_of(fmt::format("time.step = {}\n{}", usual.method.step / 4, toml), context),
                          steps, context);
    }
}

TEST_P(ReceptorRandomCases, FastAgreesWithReference) { expect_fast_like_reference(0, 4, 8000, context()); }

TEST_P(ReceptorRandomCases, FastAgreesWithReferenceSlow) { expect_fast_like_reference(4, 200, 40000, context()); }

TEST_P(ReceptorRandomCases, AQuarterOfTheStepChangesNothing) { expect_no_effect_of_step(1000, 2, 8000, context()); }

TEST_P(ReceptorRandomCases, AQuarterOfTheStepChangesNothingSlow) {
    expect_no_effect_of_step(1002, 100, 40000, context());
}

TEST_P(ReceptorRandomCases, ALargerBoxOrTurnedSitesChangeNothing) {
    const auto with_method = [](const System& system) { return Setting{system, automatic_method(system)}; };
    const Setting usual = with_method(patchy_system(80, 0, 12, 12, 8));
    expect_same_means(usual, with_method(patchy_system(160, 0, 48, 48, 8)), 8000, context(), 4);
    System turned = usual.system;
    for (Species::Site& site : turned.species[ligand].sites) site.angle += 37 * degree;
    expect_same_means(usual, with_method(turned), 8000, context());
}

VIVACE_ON_EVERY_BACKEND(ReceptorRandomCases);

}  // namespace
}  // namespace vivace::receptors
