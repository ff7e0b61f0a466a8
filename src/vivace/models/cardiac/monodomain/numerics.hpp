#pragma once

#include "vivace/core/precision.hpp"
#include "vivace/engine/case/case.hpp"
#include "vivace/models/cardiac/ionic/cell_kind.hpp"
#include "vivace/models/cardiac/operator/stability.hpp"

namespace vivace::cardiac {

inline constexpr double fast_coasting_tolerance = 0.1;  // mV/ms

/// An even number of steps or 1, so that a stiff mesh can take shorter macro-steps.
int lazy_steps_within(double time, double step);
/// A multiple of the lazy steps.
int resting_steps_within(double time, int lazy_steps, double step);

/// How cells are stepped. What the case leaves open, settle() fills in by its accuracy.
struct CellNumerics {
    Method method = Method::rl;
    std::optional<Precision> precision;
    std::optional<int> lazy_steps;
    double lazy_tolerance = 0.5;
    double lazy_error = 0.002;
    bool step_check = true;
    std::optional<int> resting_steps = {};  ///< these two are keys of a tissue only
    std::optional<double> coasting_tolerance = {};

    void declare(Keys& keys);
    /// `lazy_time` is how long a quiet cell goes unevaluated on the fast path, if its model bears that.
    void settle(const IonicModel& model, Accuracy accuracy, double step, double lazy_time, Problems& problems);

protected:
    void settle(const CellLimits& limits, Accuracy accuracy, double step);
    void check_method(const IonicModel& model, Problems& problems) const;
};

struct TissueNumerics : CellNumerics, DiffusionNumerics {
    std::optional<Scheme> scheme;

    void declare(Keys& keys);
    void settle(std::span<const CellKind> cells, Accuracy accuracy, double step, Problems& problems);
    /// Takes no more steps at once than these limits allow.
    void keep_within(const CellLimits& limits, double step);
};

/// A run that was stored before its step could be refused goes on with it, and one from before plug-ins had layers goes
/// on with its plug-ins as they are written.
void migrate_numerics(Json& stored_case);

}  // namespace vivace::cardiac
