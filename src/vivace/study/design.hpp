#pragma once

// Which values a study gives to which keys.

#include <nlohmann/json.hpp>
#include <optional>

#include "vivace/core/read_keys.hpp"
#include "vivace/numerics/unit_cube.hpp"

namespace vivace {

/// A key that may take any value in a range.
struct FreeParameter {
    std::string key;
    Range range;
    std::string unit;  ///< of the range's ends; empty for the key's own
    bool whole = false;

    double number_at(double fraction) const;
    /// As a case would give it.
    Json value_at(double fraction) const;
};

/// The entries of one of a study's tables, by their dotted names. Throws InputError if it is no table.
Json entries_of(const Document& study, const std::string& table);

/// Reads a table of `key = [low, high]` or `key = { low, high, log }`, apart from some keys.
std::vector<FreeParameter> read_free_parameters(const Document& study, const std::string& table,
                                                const std::vector<std::string>& others = {});

/// The runs of a sweep: every combination of its [sweep] lists with each point of its [sample].
struct Design {
    struct Factor {
        std::string key;
        bool sampled;
        Json values;  ///< one for each run
    };
    std::vector<Factor> factors;
    std::size_t points = 1;  ///< of the sample, which vary fastest
    std::size_t runs() const { return factors.front().values.size(); }
};

/// `is_whole` tells whether the case takes only whole numbers for a free parameter. Throws InputError.
Design read_design(const Document& study, const std::function<bool(const FreeParameter&)>& is_whole);

/// Points in the unit cube, each side of which they cover evenly.
std::vector<CubePoint> latin_hypercube(std::size_t count, std::size_t dimensions, std::uint64_t seed);
std::vector<CubePoint> sobol_points(std::size_t count, std::size_t dimensions, std::uint64_t seed);

}  // namespace vivace
