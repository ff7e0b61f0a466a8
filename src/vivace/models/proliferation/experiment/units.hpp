#pragma once

#include "vivace/engine/output/result_units.hpp"

namespace vivace::proliferation {

/// Of `predict`, `simulate` and `fit`. Users name the candidates and the populations, so patterns go by how a name
/// ends.
inline ResultUnits experiment_units() {
    return {{{ResultUnits::count, {"histograms:model*", "generations:model*"}},
             {"h", {"time", "*.time", "*.mean", "*.sd", "*.true_mean", "*.true_sd"}},
             {"1/h", {"*.death_rate", "*.decay"}},
             {"1",
              {"*.share", "*.newborn_loss", "*.ratio", "*.partition_noise", "*.scale", "dispersion", "*.deviance",
               "*.hellinger", "*procell_distance", "*.procell_distance_mean", "*.procell_distance_sd", "*.aic", "*.bic",
               "*.correlations"}},
             {ResultUnits::count,
              {"*cells", "*.founders", "*.generations", "*.cells_sd", "*_above_bins", "*_below_threshold",
               "*.free_parameters", "*.agreeing_swarms", "replicas", "generation", "observed", "scaled_model"}},
             // Labels, a fluorescence, and estimates, whose unit is that of each one's parameter.
             {"", {"sample", "replica", "upper_edge", "*.estimates.*", "parameters:*"}}}};
}

inline ResultUnits peaks_units() {
    return {{{"%", {"*percent_divided*"}},
             {"1", {"*_index*", "*deviance", "*dispersion", "*ratio", "*width"}},  // a width is in decades
             {ResultUnits::count,
              {"*events", "*unlabeled", "*generations", "generation", "cells", "founders", "observed", "model"}},
             // Labels, and levels of fluorescence.
             {"",
              {"sample", "file", "failure", "*undivided", "*noise", "*background", "control.level", "center",
               "upper_edge"}}}};
}

}  // namespace vivace::proliferation
