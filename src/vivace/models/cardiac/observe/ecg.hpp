#pragma once

// The pseudo-ECG: the potential that the tissue's currents would raise in an infinite, uniform conductor,
//     phi(e) = surface_to_volume x capacitance / (4 pi conductivity) x sum of (A V)_i / |x_i - e|.

#include "vivace/io/text/csv.hpp"
#include "vivace/models/cardiac/observe/ecg_keys.hpp"
#include "vivace/models/cardiac/observe/far_field.hpp"

namespace vivace::cardiac {

class Ecg {
public:
    /// Rows of a time and each electrode's potential.
    using Recording = std::vector<std::vector<double>>;

    Ecg(const EcgKeys& keys, FarField far_field, double capacitance_per_volume, double dt);

    /// Of the first sample after this step.
    double next_time(std::int64_t step) const { return static_cast<double>(step - step % stride_ + stride_) * dt_; }
    /// Adds a row, if one is due. Collective.
    void record(const ObservedTissue& tissue, Recording& recording) const;

    /// The 12 leads in place of the standard electrodes, if all nine are there; and each other electrode.
    Series leads(const Recording& recording) const;

private:
    FarField far_field_;
    std::vector<std::string> names_;
    std::vector<Vec3> places_;
    double gain_, dt_;
    std::int64_t stride_;
};

}  // namespace vivace::cardiac
