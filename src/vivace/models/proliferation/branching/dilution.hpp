#pragma once

// Where the cytometer sees each generation. A cell of generation g has its founder's level times ratio^g
// exp(-decay t), times the scale of its tube, whatever its population and whenever it divided. So the expected
// histogram is a sum over generations: a column of counts by bin, times the cells for each founder.

#include <memory>

#include "vivace/models/proliferation/branching/population_model.hpp"
#include "vivace/models/proliferation/cytometry/histogram.hpp"
#include "vivace/numerics/arrays.hpp"
#include "vivace/numerics/fitting/least_squares.hpp"
#include "vivace/numerics/statistics.hpp"

namespace vivace::proliferation {

/// What unstained cells give, and every cell on top of its label: a control's levels, or one level and an sd.
struct Autofluorescence {
    Histogram levels;
    double sd = 0;
};

/// The way from a cell's label to a bin.
class Cytometer {
public:
    Cytometer(Bins bins, double threshold, std::optional<Autofluorescence> background = {});

    const Bins& bins() const { return bins_; }
    double threshold() const { return threshold_; }
    bool has_background() const { return background_.has_value(); }
    double mean_background() const { return background_ ? background_->levels.mean() : 0; }

    /// Blurred levels live on a lattice in the logarithm. Its first point stands for no label at all, and its last
    /// for any that is off the scale.
    static constexpr double spacing = 0.005;
    double lattice_position(double label) const { return std::log(label / faintest_) / spacing; }

    /// Counts by bin, for cells at points of the lattice. Those measured below the threshold are not counted.
    std::vector<double> measure(const Band& cells) const;
    /// The same without a background, for cells moved by `shift` points. `before` has those before each point.
    std::vector<double> measure_shifted(const Band& before, double shift) const;

private:
    double share_up_to(double level, double label) const;

    Bins bins_;
    double threshold_;
    std::optional<Autofluorescence> background_;
    double faintest_;
    std::vector<double> edge_positions_;
    std::vector<Band> responses_;  ///< for each point of the lattice, the chance of each bin
};

/// The founders of one sample, seen through a cytometer.
class Dilution {
public:
    /// `smooth` spreads each row over its channel and takes the counting noise out, so that the columns change smoothly
    /// with the label's parameters and the scale. A fit of those would otherwise match noise to noise.
    Dilution(Histogram founders, std::shared_ptr<const Cytometer> cytometer, double time, bool smooth = false);

    const Histogram& founders() const { return founders_->histogram; }
    const Cytometer& cytometer() const { return *cytometer_; }
    double time() const { return time_; }
    double scale() const { return scale_; }  ///< of the later tube, over the initial one's

    /// Other founders, smoothed as much as these.
    Dilution with_founders(Histogram founders) const;
    /// Cheap: it shares the founders.
    Dilution with_scale(double scale) const;

    /// Whether cells have sharp levels. Daughters at or below the threshold then vanish; otherwise the threshold
    /// applies to what is measured.
    bool is_sharp(const Label& label) const;

    /// The sharp level of a founder's descendants.
    double level(double founder, int generation, const Label& label) const;

    /// The last generation in which a founder's descendants can be seen.
    int last_visible(double founder, const Label& label) const;
    int last_visible(const Label& label) const { return last_visible(founders_->brightest, label); }

    /// For generations 0 to `last`: counts by bin, if every founder had one descendant there.
    Columns columns(const Label& label, int last) const;

    /// The chance of each bin for one blurred descendant of a founder.
    std::vector<double> chances(double founder, int generation, const Label& label) const;

private:
    struct Founders {
        Histogram histogram;
        double brightest;
        double bandwidth = 0;  ///< of the smoothing, in points of the lattice
        Band lattice = {};
        Band before = {};  ///< the cells before each point of the lattice
    };
    /// Without a bandwidth, it finds one.
    void set_founders(Histogram histogram, std::optional<double> bandwidth);
    /// Of the logarithm of a generation's label, in points of the lattice.
    double shift_of(const Label& label, int generation) const;
    std::vector<double> sharp_column(const Label& label, int generation) const;
    std::vector<double> blurred_column(const Band& founders, const Label& label, int generation) const;
    double lattice_position(double founder) const;

    std::shared_ptr<const Cytometer> cytometer_;
    double time_;
    bool smooth_;
    double background_;
    double scale_ = 1;
    std::shared_ptr<const Founders> founders_;
};

}  // namespace vivace::proliferation
