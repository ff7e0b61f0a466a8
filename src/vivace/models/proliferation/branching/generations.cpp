#include "vivace/models/proliferation/branching/generations.hpp"

#include <array>

#include "vivace/models/proliferation/branching/waiting_time.hpp"
#include "vivace/numerics/normal.hpp"

namespace vivace::proliferation {
namespace {

/// A function of time after 1, 2, ... steps. It is zero at time 0.
using Course = std::vector<double>;

/// Whether generation g, reached with this chance, has too few cells to matter.
bool negligible(double chance, int g) { return chance * static_cast<double>(std::uint64_t{1} << g) < 1e-13; }

/// The CDF of U T.
Course after_uniform_part(const Band& cycle, int steps) {
    Course course(steps);
    double later = 0;  // the chance of a cycle longer than n steps
    double rate = 0;   // and the mean of 1/T over those cycles
    const auto include = [&](std::ptrdiff_t j) {
        later += cycle[j];
        rate += cycle[j] / static_cast<double>(j);
    };
    for (std::ptrdiff_t j = std::max<std::ptrdiff_t>(cycle.first, steps + 1); j < cycle.end(); ++j) include(j);
    for (int n = steps; n > 0; include(n--)) course[n - 1] = 1 - later + n * rate;
    return course;
}

/// The growth rate L in one step, which solves the Euler-Lotka equation 2 E[exp(-L T)] = 1.
/// Newton's method approaches it from below.
double growth_per_step(const Band& cycle) {
    double rate = 0;
    for (int iteration = 0; iteration < 100; ++iteration) {
        const std::vector<double> discounts = tabulate(static_cast<double>(cycle.first), cycle.values.size(),
                                                       [&](const Doubles& j) { return math::exp(-rate * j); });
        double sum = 0;
        double moment = 0;
        for (std::ptrdiff_t j = 0; j < std::ssize(discounts); ++j) {
            sum += cycle.values[j] * discounts[j];
            moment += cycle.values[j] * discounts[j] * static_cast<double>(cycle.first + j);
        }
        const double change = std::log(2 * sum) * sum / moment;
        rate += change;
        if (!(change > 1e-7 * rate)) break;  // the next change would be its square
    }
    return rate;
}

/// The CDF of the time left to a cell of an exponentially growing population: 2 E[min(1, exp(-L (T - t)))] - 1.
Course after_growing(const Band& cycle, int steps) {
    const double discount = std::exp(-growth_per_step(cycle));
    Course course(steps);
    double later = 0;
    double discounted = 0;
    const auto include = [&](std::ptrdiff_t j) {
        later += cycle[j];
        discounted = discount * (discounted + cycle[j]);
    };
    const std::ptrdiff_t lowest = std::max<std::ptrdiff_t>(cycle.first, steps + 1);
    for (std::ptrdiff_t j = cycle.end() - 1; j >= lowest; --j) include(j);
    discounted *= std::pow(discount, lowest - steps - 1);
    for (int n = steps; n > 0; include(n--)) course[n - 1] = 1 - 2 * (later - discounted);
    return course;
}

Course first_division(const Population& population, Start start, const Band& cycle, double step, int steps) {
    if (population.first_division) return cdf_on_grid(*population.first_division, step, steps);
    if (start == Start::birth) return cdf_on_grid(*population.cycle, step, steps);
    if (start == Start::growing) return after_growing(cycle, steps);
    Course course = after_uniform_part(cycle, steps);
    if (start == Start::procell) convolve(cycle, course, course);
    return course;
}

/// The mean of a course at the time when the family stops, or at the end if that comes first.
double until_stop(const Course& course, const Course& stopped) {
    double mean = course[0] * stopped[0] / 2 + course.back() * (1 - stopped.back());
    for (std::size_t n = 1; n < course.size(); ++n)
        mean += (course[n] + course[n - 1]) / 2 * (stopped[n] - stopped[n - 1]);
    return mean;
}

/// With an error that falls as the square of the step.
std::vector<double> on_grid(const Population& population, Start start, double time, int last, const Band& cycle,
                            int steps) {
    const double step = time / steps;
    const Course stopped = population.stop ? cdf_on_grid(*population.stop, step, steps) : Course();
    const bool has_fixed_cycle = population.cycle->sd == 0 && population.first_division;
    Course course = first_division(population, start, cycle, step, steps);
    std::vector<double> chances(last + 2);
    chances[0] = 1;
    for (int g = 1; g <= last + 1 && !negligible(course.back(), g); ++g) {
        chances[g] = population.stop ? until_stop(course, stopped) : course.back();
        if (g > last) break;
        if (has_fixed_cycle) {
            course = cdf_on_grid(*population.first_division, step, steps, -g * population.cycle->mean);
        } else {
            convolve(cycle, course, course);
        }
    }
    return chances;
}

/// E[min(1, t/T)] for a narrow normal T, by Simpson's rule beyond the kink.
double narrow_uniform_part(const Law& law, double time) {
    constexpr int panels = 256;
    const double from = std::clamp((time - law.mean) / law.sd, -5.8, 7.0);
    const double step = (7 - from) / panels;
    const std::vector<double> shortfall = tabulate(0, panels + 1, [&](const Doubles& i) {
        const Doubles z = from + i * step;
        return normal_at(z).density * max(1 - time / (law.mean + law.sd * z), 0);
    });
    double sum = 0;
    for (int i = 0; i < panels; i += 2) sum += shortfall[i] + 4 * shortfall[i + 1] + shortfall[i + 2];
    return 1 - sum * step / 3;
}

/// A normal law that is far from zero is not cut, so g cycles together are normal too. For U T + those, the mean
/// over U is an integral of the CDF, and the mean over T a Gauss-Hermite sum.
std::vector<double> in_closed_form(const Law& law, Start start, double time, int last) {
    constexpr std::array<double, 6> nodes{0.44440300194413895, 1.3403751971516167, 2.259464451000799,
                                          3.2237098287700974,  4.2718258479322815, 5.500901704467748};
    constexpr std::array<double, 6> weights{0.32166436151282995, 0.14696704804532995,   0.029116687912364173,
                                            0.0022033806875332,  4.837184922590644e-05, 1.4999271676371623e-07};
    std::vector<double> chances = tabulate(start == Start::uniform ? -1 : 0, last + 2, [&](const Doubles& cycles) {
        const Doubles sd = law.sd * sqrt(max(cycles, 1));
        const Doubles z = (time - cycles * law.mean) / sd;
        if (start == Start::birth) return normal_at(z).cdf;
        const Doubles ramp = normal_ramp(z);
        Doubles sum = 0;
        for (std::size_t i = 0; i < 2 * nodes.size(); ++i) {
            const Doubles cycle = (law.mean + (i % 2 == 0 ? law.sd : -law.sd) * nodes[i / 2]) / sd;
            sum += weights[i / 2] * (ramp - normal_ramp(z - cycle)) / cycle;
        }
        return sum;
    });
    chances[0] = 1;
    if (start == Start::uniform) chances[1] = narrow_uniform_part(law, time);
    return chances;
}

}  // namespace

Method method_for(const Population& population, Start start, double time, Resolution resolution) {
    if (!population.cycle) return {};
    const Law& cycle = *population.cycle;
    const bool plain = start != Start::growing && !population.first_division && !population.stop;
    if (plain && cycle.shape == Shape::normal && cycle.sd > 0 && cycle.mean >= 6 * cycle.sd) return {};
    const auto width = [](const Law& law) { return std::min(law.sd, law.mean / 2); };
    double narrowest = cycle.sd == 0 && population.first_division ? time : width(cycle);
    for (const auto* law : {&population.first_division, &population.stop}) {
        if (*law) narrowest = std::min(narrowest, width(**law));
    }
    const double wanted = time > 0 ? resolution.per_width * time / narrowest : 0;
    const double steps = std::clamp<double>(wanted, resolution.least, resolution.most);
    return {32 * static_cast<int>(std::ceil(steps / 32)), wanted <= resolution.most};
}

std::vector<double> division_chances(const Population& population, Start start, double time, int last, Method method) {
    if (!population.cycle || time == 0) return {1, 0};
    std::vector<double> chances;
    if (method.steps == 0) {
        chances = in_closed_form(*population.cycle, start, time, last);
    } else {  // Richardson's extrapolation from two grids
        const Masses cycle = masses_on_grid(*population.cycle, time / method.steps);
        chances = on_grid(population, start, time, last, cycle.fine, method.steps);
        const std::vector<double> coarse = on_grid(population, start, time, last, cycle.coarse, method.steps / 2);
        for (std::size_t g = 1; g < chances.size(); ++g) chances[g] += (chances[g] - coarse[g]) / 3;
    }
    for (int g = 1; g < std::ssize(chances); ++g) {
        chances[g] = std::min(chances[g], chances[g - 1]);
        if (!negligible(chances[g], g)) continue;
        chances[g] = 0;
        chances.resize(g + 1);
    }
    return chances;
}

std::vector<double> cells_per_founder(const Population& population, double time, std::vector<double> chances) {
    double cells = std::exp(-population.death_rate * time);
    if (population.lifetime) cells *= survival(*population.lifetime, time);
    for (std::size_t g = 0; g + 1 < chances.size(); ++g) {
        chances[g] = cells * (chances[g] - chances[g + 1]);
        cells *= 2 * (1 - population.newborn_loss);
    }
    chances.pop_back();
    return chances;
}

std::vector<double> first_division_when_growing(const Law& cycle, double step, int steps) {
    return after_growing(masses_on_grid(cycle, step).fine, steps);
}

}  // namespace vivace::proliferation
