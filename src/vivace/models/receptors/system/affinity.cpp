#include "vivace/models/receptors/system/affinity.hpp"

#include <cmath>

#include "vivace/core/scalar.hpp"
#include "vivace/models/receptors/system/keys.hpp"
#include "vivace/numerics/statistics.hpp"

namespace vivace::receptors {
namespace {

struct Node {
    double at, weight;
};

/// Three-point Gauss-Legendre rules on equal panels.
void add_nodes(std::vector<Node>& nodes, double from, double to, int panels) {
    const double half = (to - from) / panels / 2;
    const double offset = std::sqrt(0.6) * half;
    for (int panel = 0; panel < panels; ++panel) {
        const double middle = from + (2 * panel + 1) * half;
        nodes.insert(nodes.end(),
                     {{middle - offset, half * 5 / 9}, {middle, half * 8 / 9}, {middle + offset, half * 5 / 9}});
    }
}

}  // namespace

double association_constant(const Rule& rule, double contact, double stiffness) {
    std::vector<Node> angles;  // one side of a site; `at` becomes the square of its alignment
    add_nodes(angles, 0, rule.half_angle, 16);
    for (Node& node : angles) node.at = square(1 - (1 - std::cos(node.at)) / (1 - std::cos(rule.half_angle)));
    const auto over_angles = [&](double well) {
        double sum = 0;
        for (const Node& first : angles) {
            for (const Node& second : angles)
                sum += first.weight * second.weight * std::exp(well * first.at * second.at);
        }
        return sum / (pi * pi);
    };

    // Inside the core the well is flat, and the weight has fallen to exp(-36) at this overlap.
    std::vector<Node> inner;
    add_nodes(inner, contact * std::max(0.0, 1 - 6 / std::sqrt(stiffness)), contact, 16);
    double core = 0;
    for (const auto& [r, weight] : inner) core += weight * r * std::exp(-stiffness * square(1 - r / contact));

    std::vector<Node> outer;
    add_nodes(outer, 0, 1, 16);
    double shell = 0;
    for (const auto& [x, weight] : outer)
        shell += weight * rule.range * (contact + x * rule.range) * over_angles(rule.depth * square(1 - x * x));
    return 2 * pi * (core * over_angles(rule.depth) + shell);
}

std::optional<double> depth_for(double constant, Rule rule, double contact, double stiffness) {
    const auto binds_more = [&](double depth) {
        rule.depth = depth;
        return association_constant(rule, contact, stiffness) > constant;
    };
    double low = 0;
    double high = deepest_well;
    if (binds_more(low) || !binds_more(high)) return {};
    while (high - low > 1e-7) (binds_more((low + high) / 2) ? high : low) = (low + high) / 2;
    return std::round((low + high) / 2 * 1e6) / 1e6;  // so that no mathematics library's last digit reaches the state
}

// free = total / (1 + sum over the rules of K free' / area), by iteration; the geometric mean damps its oscillation.
std::optional<double> mass_action_bonds(const System& system) {
    if (system.gated) return {};
    std::vector<double> total(system.site_kinds.size());
    for (const Species& species : system.species) {
        for (const Species::Site& site : species.sites) total[site.kind] += species.count;
    }
    std::vector<double> constants;
    for (const Rule& rule : system.rules) {
        const std::optional<double> contact = contact_of(system, rule);
        if (!contact) return {};
        constants.push_back(association_constant(rule, *contact, system.stiffness) / system.membrane.area());
    }
    std::vector<double> free = total;
    for (int iteration = 0; iteration < 2000; ++iteration) {
        std::vector<double> weights(total.size(), 1);
        for (std::size_t r = 0; r < constants.size(); ++r) {
            const auto [a, b] = system.rules[r].kinds;
            weights[a] += constants[r] * free[b];
            if (a != b) weights[b] += constants[r] * free[a];
        }
        for (std::size_t kind = 0; kind < total.size(); ++kind)
            free[kind] = std::sqrt(free[kind] * total[kind] / weights[kind]);
    }
    return (sum_of(total) - sum_of(free)) / 2;
}

}  // namespace vivace::receptors
