#pragma once

#include "vivace/core/precision.hpp"
#include "vivace/engine/case/case.hpp"
#include "vivace/models/cardiac/ionic/ionic_model.hpp"
#include "vivace/models/cardiac/operator/stability.hpp"

namespace vivace::cardiac {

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
};

struct TissueNumerics : CellNumerics, DiffusionNumerics {
    std::optional<Scheme> scheme;

    void declare(Keys& keys);
    void settle(const IonicModel& model, Accuracy accuracy, double step, Problems& problems);
};

/// A run that was stored before its step could be refused goes on with it.
void migrate_numerics(Json& stored_case);

}  // namespace vivace::cardiac
