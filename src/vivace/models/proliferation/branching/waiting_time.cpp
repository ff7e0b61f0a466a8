#include "vivace/models/proliferation/branching/waiting_time.hpp"

#include "vivace/numerics/gamma.hpp"
#include "vivace/numerics/normal.hpp"

namespace vivace::proliferation {
namespace {

constexpr double far = 6.4;  // standard deviations, beyond which 8e-11 remains

double gamma_shape(const Law& law) { return square(law.mean / law.sd); }

/// Calls `use` with a function of positive times x. That gives the probability of a time
/// below x, and the integral of time over that event.
template <class Use> auto with_functions(const Law& law, const Use& use) {
    struct Values {
        Doubles cdf, partial_mean;
    };
    const double mean = law.mean;
    const double sd = law.sd;
    if (law.shape == Shape::normal) {
        const auto cut = normal_at(Doubles(-mean / sd));
        const Doubles scale = 1 / (1 - cut.cdf);
        return use([=](const Doubles& x) {
            const auto at = normal_at((x - mean) * (1 / sd));
            const Doubles cdf = (at.cdf - cut.cdf) * scale;
            return Values{cdf, mean * cdf - sd * (at.density - cut.density) * scale};
        });
    }
    if (law.shape == Shape::lognormal) {
        const Moments log = log_moments(law);
        return use([=](const Doubles& x) {
            const Doubles z = (math::log(x) - log.mean) * (1 / log.sd);
            return Values{normal_at(z).cdf, mean * normal_at(z - log.sd).cdf};
        });
    }
    const Gamma gamma(gamma_shape(law));
    return use([=, rate = gamma_shape(law) / mean](const Doubles& x) {
        const auto [cdf, next_cdf] = gamma.at(x * rate);
        return Values{cdf, mean * next_cdf};
    });
}

/// From the CDF's integral at every `stride`-th point. What lies beyond the last point is put there.
Band second_differences(const Band& integral, int stride, double step) {
    Band masses{integral.first / stride + 1, std::vector<double>((integral.values.size() - 1) / stride)};
    const double per_step = 1 / (stride * step);
    double before = 0;
    for (std::size_t j = 0; j + 1 < masses.values.size(); ++j) {
        const double slope = (integral.values[(j + 2) * stride] - integral.values[(j + 1) * stride]) * per_step;
        masses.values[j] = slope - before;
        before = slope;
    }
    masses.values.back() = 1 - before;
    return masses;
}

}  // namespace

Moments log_moments(const Law& law) {
    const double variance = std::log1p(square(law.sd / law.mean));
    return {std::log(law.mean) - variance / 2, std::sqrt(variance)};
}

Moments true_moments(const Law& law) {
    if (law.shape != Shape::normal || law.sd == 0) return {law.mean, law.sd};
    const double z = law.mean / law.sd;
    const auto kept = normal_at(Batch<double, 1>(z));
    const double hazard = (kept.density / kept.cdf)[0];
    return {law.mean + law.sd * hazard, law.sd * std::sqrt(1 - hazard * (z + hazard))};
}

Interval support(const Law& law) {
    if (law.shape == Shape::lognormal) {
        const Moments log = log_moments(law);
        return {std::exp(log.mean - far * log.sd), std::exp(log.mean + far * log.sd)};
    }
    // A gamma law's left tail is lighter than a normal one's; this bounds its right tail.
    const double skew = law.shape == Shape::gamma ? far * far / 2 * square(law.sd) / law.mean : 0;
    return {std::max(0.0, law.mean - far * law.sd), law.mean + far * law.sd + skew};
}

double quantile(const Law& law, double p) {
    const auto z = [](double below) { return normal_quantile(Batch<double, 1>(below))[0]; };
    if (law.sd == 0) return law.mean;
    if (law.shape == Shape::gamma) return law.mean / gamma_shape(law) * Gamma(gamma_shape(law)).quantile(p);
    if (law.shape == Shape::normal) return law.mean + law.sd * z(std::lerp(normal_cdf(-law.mean / law.sd), 1.0, p));
    const Moments log = log_moments(law);
    return std::exp(log.mean + log.sd * z(p));
}

std::vector<double> cdf_on_grid(const Law& law, double step, std::size_t count, double origin) {
    if (law.sd == 0)
        return tabulate(1, count,
                        [&](const Doubles& i) { return select(origin + i * step >= law.mean, Doubles(1), 0); });
    return with_functions(law, [&](const auto& at) {
        return tabulate(1, count, [&](const Doubles& i) {
            const Doubles x = origin + i * step;
            return any(x > 0) ? select(x > 0, at(max(x, 0)).cdf, 0) : 0;
        });
    });
}

double survival(const Law& law, double time) { return 1 - cdf_on_grid(law, time, 1)[0]; }

Masses masses_on_grid(const Law& law, double step) {
    constexpr double most_points = 1 << 18;
    const Interval times = support(law);
    // Whole coarse steps, with one to spare at each end.
    const double first = 2 * std::floor(std::min(times.low / step, 1e15) / 2) - 2;
    const auto count = static_cast<std::size_t>(std::min(2 * std::ceil((times.high / step - first) / 2), most_points));
    Band integral{static_cast<std::ptrdiff_t>(first), {}};
    if (law.sd == 0) {
        integral.values = tabulate(first, count + 3, [&](const Doubles& j) { return max(j * step - law.mean, 0); });
    } else {
        integral.values = with_functions(law, [&](const auto& at) {
            return tabulate(first, count + 3, [&](const Doubles& j) {
                const Doubles x = max(j * step, 0);
                const auto [cdf, partial_mean] = at(x);
                return select(x > 0, x * cdf - partial_mean, 0);
            });
        });
    }
    Masses masses{second_differences(integral, 1, step), second_differences(integral, 2, step)};
    if (masses.fine.first < 0) masses.fine = {0, {masses.fine.values.begin() + 1, masses.fine.values.end()}};
    return masses;
}

}  // namespace vivace::proliferation
