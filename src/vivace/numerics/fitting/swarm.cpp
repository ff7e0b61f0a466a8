#include "vivace/numerics/fitting/swarm.hpp"

#include <array>
#include <utility>

namespace vivace {
namespace {

struct Particle {
    CubePoint velocity;
    Minimum best;
    double value = 0;
    double stride = 0;  ///< the length of its last move
    PsoCoefficients coefficients = coefficients_for(0, 1);
};

/// As a share of the cube's diagonal.
double distance(const CubePoint& a, const CubePoint& b) {
    double sum = 0;
    for (std::size_t d = 0; d < a.size(); ++d) sum += square(a[d] - b[d]);
    return std::sqrt(sum / static_cast<double>(a.size()));
}

void move(Particle& particle, CubePoint& position, const CubePoint& leader, RandomStream& random) {
    const PsoCoefficients& t = particle.coefficients;
    double squares = 0;
    for (std::size_t d = 0; d < position.size(); ++d) {
        const double x = position[d];
        double v = t.inertia * particle.velocity[d];
        v += random.uniform() * t.cognitive * (particle.best.point[d] - x);
        v += random.uniform() * t.social * (leader[d] - x);
        v = (v < 0 ? -1 : 1) * std::clamp(std::abs(v), t.slowest, t.fastest);
        const double wall = std::clamp(x + v, 0.0, 1.0);
        position[d] = wall == x + v ? wall : wall - random.uniform() * v;
        particle.velocity[d] = v;
        squares += square(position[d] - x);
    }
    particle.stride = std::sqrt(squares / static_cast<double>(position.size()));
}

}  // namespace

PsoCoefficients coefficients_for(double change, double distance) {
    const auto clip = [](double x) { return std::clamp(x, 0.0, 1.0); };
    const double near = clip(1 - std::abs(distance - 0.4) / 0.2);
    const std::array<std::pair<double, PsoCoefficients>, 5> rules{{
        {clip(-change), {1.0, 1, 3.0, 0, 0.15}},               // better
        {clip(1 - std::abs(change)), {0.5, 2, 1.5, 0, 0.15}},  // unchanged
        {clip(change), {0.3, 3, 1.5, 0.01, 0.2}},              // worse
        {near, {0.5, 1, 1.5, 0.001, 0.15}},
        {1 - near, {0.3, 2, 1.5, 0.001, 0.1}},  // at the same place or far away
    }};
    double total = 0;
    for (const auto& rule : rules) total += rule.first;
    const auto blend = [&](double PsoCoefficients::*setting) {
        double sum = 0;
        for (const auto& [membership, advice] : rules) sum += membership * (advice.*setting);
        return sum / total;
    };
    return {blend(&PsoCoefficients::inertia), blend(&PsoCoefficients::social), blend(&PsoCoefficients::cognitive),
            blend(&PsoCoefficients::slowest), blend(&PsoCoefficients::fastest)};
}

SwarmResult search_by_swarm(std::size_t dimensions, const SwarmObjective& objective, SwarmSize size,
                            RandomStream random) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const int count = size.particles > 0 ? size.particles : static_cast<int>(10 + 2 * std::sqrt(dimensions));
    std::vector<CubePoint> positions(count, CubePoint(dimensions));
    std::vector<Particle> particles(count);
    for (int i = 0; i < count; ++i) {
        std::ranges::generate(positions[i], [&] { return random.uniform(); });
        particles[i].velocity.resize(dimensions);
        particles[i].best.point = positions[i];
    }
    SwarmResult result{{positions[0]}, {}};
    double worst = -infinity;  // of the first scores: the yardstick for every later change
    for (int iteration = 0; iteration <= (dimensions > 0 ? size.iterations : 0); ++iteration) {
        for (int i = 0; iteration > 0 && i < count; ++i) move(particles[i], positions[i], result.best.point, random);
        const std::vector<double> scores = objective(positions);
        const Minimum leader = result.best;
        for (int i = 0; i < count; ++i) {
            Particle& particle = particles[i];
            const double value = std::isfinite(scores[i]) ? scores[i] : infinity;
            if (iteration == 0) {
                if (value < infinity) worst = std::max(worst, value);
            } else {
                const double gain = std::min(value, worst) - std::min(particle.value, worst);
                const double change = particle.stride * gain / std::abs(worst - leader.value);
                particle.coefficients =
                    coefficients_for(std::isfinite(change) ? change : 0, distance(positions[i], leader.point));
            }
            particle.value = value;
            if (value < particle.best.value) particle.best = {positions[i], value};
            if (value < result.best.value) result.best = particle.best;
        }
        result.trace.push_back(result.best.value);
    }
    return result;
}

}  // namespace vivace
