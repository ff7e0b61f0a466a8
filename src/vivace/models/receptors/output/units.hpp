#pragma once

#include "vivace/engine/output/result_units.hpp"

namespace vivace::receptors {

/// Users name the species, rules and motifs, so patterns go by how a name begins.
inline ResultUnits simulation_units() {
    return {{{"us", {"stepping.step", "ensemble:time", "replicas:time"}},
             {"nm",
              {"bond_length", "final.bond_length", "mean.bond_length", "final_margin.bond_length",
               "mean_margin.bond_length", "spatial.radii", "spatial.h", "spatial.imaged_h", "spatial:radius", "x_nm",
               "y_nm"}},
             {"nm^2", {"spatial.k", "spatial.imaged_k"}},
             {"deg", {"angle_deg"}},
             {ResultUnits::count, {"series:rules.*", "replicas:rules.*"}},
             {"um^-2", {"rules.*.kd"}},
             {"1", {"rules.*.depth", "spatial.g", "spatial.imaged_g", "stepping.saving"}},  // a depth is in kT
             {ResultUnits::count,
              {"replicas",         "counts.*",       "start.*",       "stepping.*",      "final.*",
               "mean.*",           "final_margin.*", "mean_margin.*", "bonds",           "free",
               "clusters",         "largest",        "motifs.*",      "clusters_with.*", "cluster_sizes.*",
               "cluster_chains.*", "size",           "chains",        "count.*",         "n"}},
             // Labels, and the columns of a table in long form, whose unit is that of each row's quantity.
             {"", {"replica", "cluster", "species", "quantity", "mean", "sd", "low", "high"}}}};
}

inline ResultUnits analysis_units() {
    return {{{"nm", {"window", "median_precision", "spatial.radii", "radius", "h", "*.h"}},
             {"nm^2", {"k", "spatial.k"}},
             {"um^2", {"area", "*.area"}},
             {"um^-2", {"density"}},
             {"1", {"g", "spatial.g"}},
             {ResultUnits::count, {"rows", "in_window", "after_merging", "outside_outline", "points"}}}};
}

}  // namespace vivace::receptors
