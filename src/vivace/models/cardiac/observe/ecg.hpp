#pragma once

// The pseudo-ECG: the potential that the tissue's currents would raise in an infinite, uniform conductor,
//     phi(e) = surface_to_volume x capacitance / (4 pi conductivity) x sum of (A V)_i / |x_i - e|.

#include "vivace/engine/output/figures.hpp"
#include "vivace/io/text/csv.hpp"
#include "vivace/models/cardiac/mesh/anatomy.hpp"

namespace vivace::cardiac {

class Monodomain;

struct EcgKeys {
    Named<Vec3> electrodes;
    double every = 1, conductivity = 0.7;
    void declare(Keys& keys);
};

/// RA, LA, LL and V1 to V6, on a typical torso that is turned and scaled to fit the heart.
Named<Vec3> standard_electrodes(const Anatomy& anatomy);

class Ecg {
public:
    /// Rows of a time and each electrode's potential.
    using Recording = std::vector<std::vector<double>>;

    Ecg(const EcgKeys& keys, double capacitance_per_volume, double dt);

    /// Of the first sample after this step.
    double next_time(std::int64_t step) const { return static_cast<double>(step - step % stride_ + stride_) * dt_; }
    /// Adds a row, if one is due. Collective.
    void record(Monodomain& tissue, Recording& recording) const;

    /// The 12 leads in place of the standard electrodes, if all nine are there; and each other electrode.
    Series leads(const Recording& recording) const;

private:
    std::vector<std::string> names_;
    std::vector<Vec3> places_;
    double gain_, dt_;
    std::int64_t stride_;
};

/// In ms; NaN where the recording ends too soon.
struct EcgIntervals {
    double qrs, qt;
};

/// Of the beat that begins at `onset`, over all leads together.
EcgIntervals measure_intervals(const Series& leads, double onset);

std::vector<Figure> ecg_figures(const Series& leads, const std::vector<Plot::Mark>& marks);

}  // namespace vivace::cardiac
