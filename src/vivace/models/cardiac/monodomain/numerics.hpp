#pragma once

#include "vivace/core/precision.hpp"
#include "vivace/engine/case/case.hpp"
#include "vivace/models/cardiac/ionic/cell_keys.hpp"
#include "vivace/models/cardiac/ionic/lazy_step.hpp"

namespace vivace::cardiac {

/// How cells are stepped. What the case leaves open, settle() fills in by its accuracy.
struct CellNumerics {
    Method method = Method::rl;
    std::optional<Precision> precision;
    std::optional<int> lazy_steps;
    double lazy_tolerance = 0.1;  // at 0.2 a premature beat's slow upstroke can be off by 3% in velocity
    bool step_check = true;
    std::optional<int> resting_steps = {};  ///< these two are keys of a tissue only
    std::optional<double> coasting_tolerance = {};

    void declare(Keys& keys);
    /// `lazy_time` is how long a quiet cell goes unevaluated on the fast path.
    void settle(const CellKeys& cell, Accuracy accuracy, double step, double lazy_time, Problems& problems);
};

enum class Scheme { fv, fem };

struct TissueNumerics : CellNumerics {
    std::optional<Scheme> scheme;
    std::optional<int> diffusion_substeps;
    std::optional<double> capacity_floor;
    bool growth_check = true;
    int fewest_substeps = 1;  ///< not a key: for a specimen that stands in for part of a stiffer mesh

    void declare(Keys& keys);
    void settle(const CellKeys& cell, Accuracy accuracy, double step, Problems& problems);
};

inline constexpr double default_time_step = 0.02;       // ms
inline constexpr double weak_activation_voltage = -30;  // mV; every upstroke that propagates passes it

/// The voltages at which a cell counts as activated and as repolarized.
struct Thresholds {
    double activation = 0;
    double repolarization = -70;
    std::optional<double> weak_activation = {};

    void declare(Keys& keys);
    void check(Problems& problems);

    /// The level for a beat that stays below `activation`.
    double weak() const { return weak_activation.value_or(activation); }
    /// The level for a lone cell's beat. One whose peak comes with the pulse may be no more than the pulse itself.
    double for_beat(double peak, bool peaks_after_pulse) const {
        return peak < activation && peaks_after_pulse ? weak() : activation;
    }
};

/// A train of square pulses.
struct Pulses {
    double amplitude = 0;  ///< pA/pF; positive excites
    double duration = 2;
    double start = 0;
    double period = 1000;
    int beats = 1;

    /// Declares all but the amplitude.
    void declare_timing(Keys& keys);
    void check_timing(std::string_view table, double step, Problems& problems) const;

    /// A pulse acts on the steps that start during it.
    bool acts_at(std::int64_t step, double dt) const;
};

/// The first step that starts at or after `time`.
std::int64_t step_at(double time, double dt);

/// The coupling intervals of a scan.
std::vector<double> coupling_intervals(double longest, double shortest, double step);

/// A run that was stored before its step could be refused goes on with it.
void migrate_numerics(Json& stored_case);

void declare_time_step(Keys& keys, double& step);

}  // namespace vivace::cardiac
