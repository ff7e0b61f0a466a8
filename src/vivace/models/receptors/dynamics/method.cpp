#include "vivace/models/receptors/dynamics/method.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "vivace/core/text.hpp"

namespace vivace::receptors {
namespace {

/// The largest `value(a, b)` among the pairs of species that are present, and at least 0.
template <class Value> double largest_among_pairs(const System& system, const Value& value) {
    double largest = 0;
    for (int a = 0; a < system.kinds(); ++a) {
        for (int b = 0; b <= a; ++b) {
            if (system.species[a].count > 0 && system.species[b].count > 0) largest = std::max(largest, value(a, b));
        }
    }
    return largest;
}

double relative_diffusion(const System& system, int a, int b) {
    return system.species[a].diffusion + system.species[b].diffusion;
}

/// The quickest relaxation of a pair in contact, per us: in the core, across a well, or in angle.
double stiffest_rate(const System& system, int a, int b) {
    const double diffusion = relative_diffusion(system, a, b);
    const double rotation = std::max(system.species[a].rotational_diffusion, system.species[b].rotational_diffusion);
    const double squared = std::pow(system.contact(a, b), 2);
    double rate = diffusion * 2 * system.stiffness / squared;
    for (const Rule& rule : system.rules) {
        if (!system.binds(rule, a, b)) continue;
        rate = std::max({rate, diffusion * 8 * rule.depth / (rule.range * rule.range),
                         2 * rule.depth / (1 - std::cos(rule.half_angle)) * (rotation + 2 * diffusion / squared)});
    }
    return rate;
}

/// 1, 2, 4, 5 or 8 times a power of ten, so that round output times are whole numbers of steps.
double round_step_below(double limit) {
    const int exponent = static_cast<int>(std::floor(std::log10(limit)));
    double step = limit;
    for (const int digit : {1, 2, 4, 5, 8, 10}) {
        const double round = *parse_number<double>(fmt::format("{}e{}", digit, exponent));
        if (round <= limit * (1 + 1e-9)) step = round;
    }
    return step;
}

}  // namespace

double Method::reach(const System& system, int level, int a, int b) const {
    const double duration = static_cast<double>(steps_of(level)) * step;
    return system.cutoff(a, b) + safety * std::sqrt(2 * relative_diffusion(system, a, b) * duration);
}

double Method::reach(const System& system, int level) const {
    return largest_among_pairs(system, [&](int a, int b) { return reach(system, level, a, b); });
}

double automatic_step(const System& system, Integrator integrator) {
    const bool euler = integrator == Integrator::euler_maruyama;
    if (system.gated) {
        // The paper's step, or four times it; shorter where a case deepens the well or strengthens the torques.
        const double stiffer = std::max(
            {1.0, system.gated->depth / Gated().depth, std::ranges::max(system.gated->torque) / Gated().torque[0]});
        return round_step_below((euler ? 0.001 : 0.004) / stiffer);
    }
    const double rate = largest_among_pairs(system, [&](int a, int b) { return stiffest_rate(system, a, b); });
    return round_step_below(std::min({(euler ? 0.05 : 0.4) / rate, longest_step(system) / 4, 1e3}));
}

double longest_step(const System& system) {
    double torque = system.gated ? 2 * std::ranges::max(system.gated->torque) : 0;
    for (const Rule& rule : system.gated ? std::vector<Rule>() : system.rules)
        torque = std::max(torque, 2 * rule.depth / std::sin(rule.half_angle / 2));
    return 1 / largest_among_pairs(system, [&](int a, int b) {
               const double turning = std::max(8.0, system.species[a].sites.empty() ? 0 : torque / 0.45);
               return std::max(relative_diffusion(system, a, b) / std::pow(0.15 * system.contact(a, b), 2),
                               turning * system.species[a].rotational_diffusion);
           });
}

int automatic_span(const System& system, const Method& method) {
    // For a reach of about 1.5 cut-offs, and no fewer steps than repay the making of lists.
    const double diffusion =
        largest_among_pairs(system, [&](int a, int b) { return relative_diffusion(system, a, b); });
    const double steps = std::pow(system.cutoff() / 10, 2) / (2 * diffusion * method.step);
    return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::clamp(1.4 * steps, 32.0, 1024.0))));
}

int automatic_levels(const System& system, const Method& method) {
    if (method.scheme == Scheme::plain) return 1;
    int levels = 1;
    constexpr std::int64_t longest_span = 1 << 24;  // a run can stop only between two
    for (; method.steps_of(levels) <= longest_span; ++levels) {
        const double reach = method.reach(system, levels);
        const double neighbors = (system.particles() - 1) * pi * reach * reach / system.membrane.area();
        // Beyond this, most particles would have a partner anyway.
        if (neighbors > 0.7 || 2 * reach > std::ranges::min(system.membrane.size)) break;
    }
    return levels;
}

bool fits_single_precision(const System& system, double step) {
    const double unit = std::ranges::max(system.membrane.size) * (system.membrane.periodic() ? 0x1p-32 : 0x1p-31);
    return std::ranges::all_of(system.species, [&](const Species& species) {
        return species.count == 0 || species.diffusion == 0 || std::sqrt(2 * species.diffusion * step) >= 100 * unit;
    });
}

Method automatic_method(const System& system, double step, Integrator integrator, Scheme scheme) {
    Method method{integrator, scheme};
    method.step = step > 0 ? step : automatic_step(system, integrator);
    method.precision = fits_single_precision(system, method.step) ? Precision::single : Precision::full;
    if (scheme == Scheme::plain) method.safety = 8;  // a pair at the reach then gets through once in 1e15 spans
    method.span = automatic_span(system, method);
    method.levels = automatic_levels(system, method);
    return method;
}

}  // namespace vivace::receptors
