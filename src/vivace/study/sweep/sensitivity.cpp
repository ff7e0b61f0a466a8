#include "vivace/study/sweep/sensitivity.hpp"

#include "vivace/numerics/dense.hpp"
#include "vivace/numerics/statistics.hpp"

namespace vivace {
namespace {

Columns terms_of(const Design::Factor& factor, const std::vector<std::size_t>& runs) {
    const std::vector<std::size_t> levels = factor.sampled ? std::vector<std::size_t>{1} : levels_of(factor.values);
    Columns terms(std::ranges::max(levels) + 1, std::vector<double>(runs.size()));
    if (!factor.sampled) {
        for (std::size_t i = 0; i < runs.size(); ++i) terms[levels[runs[i]]][i] = 1;
        return terms;
    }
    // By its rank, so that a key sampled on a log scale is judged on that scale.
    const std::vector<double> values = scale_of(factor.values)->values;
    std::vector<double> sorted = values;
    std::ranges::sort(sorted);
    for (std::size_t i = 0; i < runs.size(); ++i) {
        terms[0][i] = static_cast<double>(std::ranges::lower_bound(sorted, values[runs[i]]) - sorted.begin());
        terms[1][i] = terms[0][i] * terms[0][i];
    }
    return terms;
}

}  // namespace

std::vector<std::size_t> levels_of(const Json& values) {
    std::map<std::string, std::size_t> known;
    std::vector<std::size_t> levels;
    for (const Json& value : values)
        levels.push_back(known.try_emplace(inline_toml(value), known.size()).first->second);
    return levels;
}

std::optional<Sensitivity> sensitivity_of(const Design& design, const std::vector<double>& response) {
    std::vector<std::size_t> runs;
    std::vector<double> known;
    for (std::size_t run = 0; run < response.size(); ++run) {
        if (!std::isfinite(response[run])) continue;
        runs.push_back(run);
        known.push_back(response[run]);
    }
    if (known.empty() || std::ranges::min(known) == std::ranges::max(known)) return {};
    std::vector<Columns> own_terms;
    for (const Design::Factor& factor : design.factors) own_terms.push_back(terms_of(factor, runs));
    const auto fit_without = [&](std::size_t omitted) {
        Columns columns{std::vector<double>(runs.size(), 1)};
        for (std::size_t f = 0; f < design.factors.size(); ++f) {
            if (f != omitted) std::ranges::copy(own_terms[f], back_inserter(columns));
        }
        return fit_linear(columns, known);
    };
    const double total = std::pow(moments_of(known).sd, 2) * static_cast<double>(known.size() - 1);
    const auto [left, terms] = fit_without(design.factors.size());
    if (terms >= runs.size()) return {};
    Sensitivity sensitivity{{}, left / total};
    for (std::size_t f = 0; f < design.factors.size(); ++f)
        sensitivity.shares.push_back(std::max(fit_without(f).squares - left, 0.0) / total);
    // Where runs are missing, the keys' effects overlap, and their shares can add up to more than is explained.
    const double excess = sum_of(sensitivity.shares) / (1 - sensitivity.unexplained);
    for (double& share : sensitivity.shares) share /= excess > 1 ? excess : 1;
    return sensitivity;
}

}  // namespace vivace
