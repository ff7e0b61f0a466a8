#pragma once

// The keys of a population model. They serve plain numbers in a prediction, and adjustable ones in a fit.

#include "vivace/core/read_keys.hpp"
#include "vivace/models/proliferation/branching/population_model.hpp"
#include "vivace/numerics/unit_cube.hpp"

namespace vivace::proliferation {

/// The values that make sense for a number.
struct Domain {
    const char* unit = nullptr;
    bool may_be_zero = true;
    std::optional<double> most = {};
};

/// A number of a candidate: fixed, or fitted between bounds.
struct Adjustable {
    enum class Scale { linear, log };
    std::optional<double> value, min, max;
    Scale scale = Scale::linear;
    Domain domain;

    Adjustable(double fixed = 0) : value(fixed) {}
    Adjustable(double low, double high) : min(low), max(high) {}
    Range range() const { return value ? Range{*value, *value} : Range{*min, *max, scale == Scale::log}; }

    void declare(Keys& keys);
    void check(Problems& problems);
};

/// An adjustable number above 0 that a case may leave out.
struct Positive : Adjustable {
    Positive();
    void check(Problems& problems);
};

template <class Number> struct PopulationKeys : PopulationOf<Number> {
    PopulationKeys();
    void declare(Keys& keys);
    void check(Problems& problems) const;
};

template <class Number> struct LabelKeys : LabelOf<Number> { void declare(Keys& keys); };

/// Checks that the populations under `key` have distinct names, and shares that can sum to 1.
template <class Number>
void check_populations(const std::vector<PopulationKeys<Number>>& populations, std::string_view key,
                       Problems& problems);

}  // namespace vivace::proliferation
