#pragma once

// What a tumor is treated with, and when. What that does to the tumor is each task's own.

#include "vivace/core/json.hpp"
#include "vivace/engine/case/drug.hpp"

namespace vivace::tumor {

/// In days. Times that are this close are the same.
inline constexpr double time_tolerance = 1e-9;

/// A time under a checkpoint inhibitor.
struct Blockade {
    double start = 0, end = 0, level = 1;
    void declare(Keys& keys);
    void check(Problems& problems) const;
};

struct RadiationFraction {
    double time = 0;
    std::optional<double> dose;
    std::optional<std::filesystem::path> map;
    void declare(Keys& keys);
    void check(Problems& problems);
};

struct Therapy {
    std::vector<Drug> drugs;
    std::vector<RadiationFraction> fractions;  ///< in the order of their times, after sort_fractions()
    std::vector<Blockade> blockades;

    // The three lie in different tables of a case: the top level, [radiation] and [immune].
    void declare_drugs(Keys& keys);
    void declare_fractions(Keys& keys);
    void declare_blockades(Keys& keys);
    void sort_fractions();

    /// The times that no step may cross, in order.
    std::vector<double> events() const;
    double blockade_at(double day) const;
    /// A step, shortened until each drug's kill at its mean level is the mean of its kill.
    double resolving_step(double from, double step) const;

    void warn_if_late(double end, Log& log) const;

    /// What has been given before a day.
    Json history(double day) const;
    /// A change may plan the future, but not rewrite the past. Throws InputError unless this therapy agrees with
    /// another's history() of that day.
    void require_history(const Json& given, double day) const;
};

}  // namespace vivace::tumor
