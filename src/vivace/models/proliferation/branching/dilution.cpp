#include "vivace/models/proliferation/branching/dilution.hpp"

#include <numeric>
#include <utility>

#include "vivace/models/proliferation/cytometry/smoothing.hpp"
#include "vivace/numerics/normal.hpp"

namespace vivace::proliferation {
namespace {

/// A normal law as masses at whole numbers, which keep its mean.
Band normal_masses(double mean, double sd) {
    sd = std::max(sd, 1e-9);
    const double first = std::floor(mean - 6 * sd);
    const auto count = static_cast<std::size_t>(std::floor(mean + 6 * sd) - first) + 2;
    std::vector<double> ramp =
        tabulate(first - 1, count + 2, [&](const Doubles& j) { return sd * normal_ramp((j - mean) / sd); });
    for (std::size_t j = 0; j < count; ++j) ramp[j] = std::max(0.0, ramp[j] - 2 * ramp[j + 1] + ramp[j + 2]);
    ramp.resize(count);
    return {static_cast<std::ptrdiff_t>(first), std::move(ramp)};
}

Band without_negligible_ends(const std::vector<double>& chances) {
    const auto matters = [](double chance) { return chance > 1e-12; };
    const auto first = std::ranges::find_if(chances, matters);
    const auto last = std::find_if(chances.rbegin(), std::make_reverse_iterator(first), matters).base();
    return {first - chances.begin(), {first, last}};
}

}  // namespace

Cytometer::Cytometer(Bins bins, double threshold, std::optional<Autofluorescence> background)
    : bins_(std::move(bins)), threshold_(threshold), background_(std::move(background)) {
    const std::vector<double>& edges = bins_.edges();
    faintest_ = std::min(edges.front(), threshold_ > 0 ? threshold_ : edges.front()) * (background_ ? 1e-4 : 0.1);
    for (const double edge : edges) edge_positions_.push_back(lattice_position(edge));
    const double darkest = background_ ? background_->levels.quantile(0) - 7 * background_->sd : 0;
    const double points = lattice_position(1.1 * (edges.back() - std::min(darkest, 0.0)));
    for (int point = 0; point <= points; ++point) {
        const double label = faintest_ * std::exp(point * spacing);
        std::vector<double> chances(edges.size() + 1);
        double below = threshold_ > 0 ? share_up_to(threshold_, label) : 0;
        for (std::size_t b = 0; b < chances.size() && below < 1; ++b) {
            const double up_to = b < edges.size() ? std::max(below, share_up_to(edges[b], label)) : 1;
            chances[b] = up_to - std::exchange(below, up_to);
        }
        responses_.push_back(without_negligible_ends(chances));
    }
}

double Cytometer::share_up_to(double level, double label) const {
    if (!background_) return std::clamp(0.5 + std::log(level / label) / spacing, 0.0, 1.0);
    const Histogram& levels = background_->levels;
    const double sd = std::max(background_->sd, label * spacing / 3);  // a point stands for its whole cell
    if (levels.rows().size() == 1) return normal_cdf((level - label - levels.rows()[0].level) / sd);
    double share = 0;
    for (const double offset : {-1.3, -0.4, 0.4, 1.3})
        share += levels.cells_before(levels.first_above(level - label + offset * sd)) / (4 * levels.cells());
    return share;
}

std::vector<double> Cytometer::measure(const Band& cells) const {
    std::vector<double> counts(bins_.size() + 1);
    for (std::ptrdiff_t point = cells.first; point < cells.end(); ++point) {
        const Band& response = responses_[std::clamp<std::ptrdiff_t>(point, 0, std::ssize(responses_) - 1)];
        add_scaled(std::span(counts).subspan(response.first), cells[point], response.values);
    }
    return counts;
}

std::vector<double> Cytometer::measure_shifted(const Band& before, double shift) const {
    const auto last = static_cast<double>(before.values.size() - 1);
    const auto cells_up_to = [&](double position) {  // a point stands for its whole cell
        const double place = std::clamp(position - shift + 0.5 - static_cast<double>(before.first), 0.0, last);
        const auto point = static_cast<std::size_t>(std::min(place, last - 1));
        return before.values[point] +
               (place - static_cast<double>(point)) * (before.values[point + 1] - before.values[point]);
    };
    std::vector<double> counts(bins_.size() + 1);
    double below = threshold_ > 0 ? cells_up_to(lattice_position(threshold_)) : 0;
    for (std::size_t b = 0; b < counts.size(); ++b) {
        const double up_to = std::max(below, b < bins_.size() ? cells_up_to(edge_positions_[b]) : before.values.back());
        counts[b] = up_to - std::exchange(below, up_to);
    }
    return counts;
}

Dilution::Dilution(Histogram founders, std::shared_ptr<const Cytometer> cytometer, double time, bool smooth)
    : cytometer_(std::move(cytometer)), time_(time), smooth_(smooth), background_(cytometer_->mean_background()) {
    set_founders(std::move(founders), smooth ? std::nullopt : std::optional(0.0));
}

Dilution Dilution::with_founders(Histogram founders) const {
    Dilution other = *this;
    other.set_founders(std::move(founders), founders_->bandwidth);
    return other;
}

Dilution Dilution::with_scale(double scale) const {
    Dilution other = *this;
    other.scale_ = scale;
    return other;
}

void Dilution::set_founders(Histogram histogram, std::optional<double> bandwidth) {
    const auto position_of = [&](double share) { return lattice_position(histogram.quantile(share)); };
    const double spread = std::min((position_of(0.75) - position_of(0.25)) / 1.349, 200.0);  // a normal law's sd
    const double widest = bandwidth.value_or(spread * std::pow(std::max(histogram.cells(), 100.0), -1.0 / 9));
    const double margin = 16 + 3 * widest;
    Band lattice{.first = static_cast<std::ptrdiff_t>(std::floor(position_of(0) - margin)), .values = {}};
    lattice.values.resize(static_cast<std::size_t>(position_of(1) + margin - static_cast<double>(lattice.first)) + 2);
    const auto add = [&](double position, double cells) {
        const double place = position - static_cast<double>(lattice.first);
        const auto below = static_cast<std::size_t>(place);
        lattice.values[below] += cells * (1 - (place - std::floor(place)));
        lattice.values[below + 1] += cells * (place - std::floor(place));
    };
    double unlabeled = 0;
    for (std::size_t i = 0; i < histogram.rows().size(); ++i) {
        const auto [level, count] = histogram.rows()[i];
        if (count == 0) continue;
        const double center = lattice_position(level);
        const double width = smooth_ ? histogram.channel_width(i) / Cytometer::spacing : 0;
        const int pieces = center > 0 ? 1 + static_cast<int>(4 * width) : 0;
        for (int piece = 0; piece < pieces; ++piece)
            add(center + width * ((piece + 0.5) / pieces - 0.5), count / pieces);
        unlabeled += center > 0 ? 0 : count;
    }
    Founders founders{.histogram = {},
                      .brightest = histogram.quantile(1),
                      .bandwidth = bandwidth ? *bandwidth : bandwidth_for(lattice.values, widest)};
    lattice.values = smoothed(lattice.values, founders.bandwidth);
    if (unlabeled > 0) add(0, unlabeled);
    founders.before = {.first = lattice.first, .values = {0}};
    std::partial_sum(lattice.values.begin(), lattice.values.end(), std::back_inserter(founders.before.values));
    founders.lattice = std::move(lattice);
    founders.histogram = std::move(histogram);
    founders_ = std::make_shared<const Founders>(std::move(founders));
}

double Dilution::lattice_position(double founder) const {
    return founder > background_ ? std::max(cytometer_->lattice_position(founder - background_), 0.0) : 0;
}

bool Dilution::is_sharp(const Label& label) const {
    return !smooth_ && label.partition_noise == 0 && !cytometer_->has_background();
}

double Dilution::level(double founder, int generation, const Label& label) const {
    return founder * (std::pow(label.ratio, generation) * std::exp(-label.decay * time_) * scale_);
}

int Dilution::last_visible(double founder, const Label& label) const {
    const bool sharp = is_sharp(label);
    const bool unlabeled_are_seen = !sharp && sum_of(cytometer_->measure({0, {1}})) > 1e-9;
    const auto seen = [&](int g) {
        if (sharp) return level(founder, g, label) > cytometer_->threshold();
        const double luck = 6 * label.partition_noise * std::sqrt(g) + 0.1;
        const double place = lattice_position(founder) + (std::log(level(1, g, label)) + luck) / Cytometer::spacing;
        return unlabeled_are_seen || sum_of(cytometer_->measure({std::lround(std::max(place, 0.0)), {1}})) > 1e-9;
    };
    int last = 0;
    while (last < deepest_generation && seen(last + 1)) ++last;
    return last;
}

Columns Dilution::columns(const Label& label, int last) const {
    Columns columns;
    const bool only_shifts = label.partition_noise == 0 && !cytometer_->has_background();
    for (int g = 0; g <= last; ++g) {
        columns.push_back(is_sharp(label) ? sharp_column(label, g)
                          : only_shifts   ? cytometer_->measure_shifted(founders_->before, shift_of(label, g))
                                          : blurred_column(founders_->lattice, label, g));
    }
    return columns;
}

std::vector<double> Dilution::chances(double founder, int generation, const Label& label) const {
    return blurred_column(normal_masses(lattice_position(founder), 0), label, generation);
}

std::vector<double> Dilution::sharp_column(const Label& label, int generation) const {
    const double factor = level(1, generation, label);
    const auto cells_up_to = [&](double edge) {
        const auto& rows = founders().rows();
        const auto is_below = [&](const Histogram::Row& row) { return row.level * factor <= edge; };
        return founders().cells_before(std::ranges::partition_point(rows, is_below) - rows.begin());
    };
    std::vector<double> column;
    double below = generation > 0 ? cells_up_to(cytometer_->threshold()) : 0;
    for (const double edge : cytometer_->bins().edges()) {
        const double up_to = std::max(below, cells_up_to(edge));
        column.push_back(up_to - std::exchange(below, up_to));
    }
    column.push_back(founders().cells() - below);
    return column;
}

double Dilution::shift_of(const Label& label, int generation) const {
    const double each = std::log(label.ratio) - square(label.partition_noise) / 2;
    return std::max(generation * each - label.decay * time_ + std::log(scale_), -1e3) / Cytometer::spacing;
}

std::vector<double> Dilution::blurred_column(const Band& founders, const Label& label, int generation) const {
    const double sd = label.partition_noise * std::sqrt(generation);
    Band blur = normal_masses(shift_of(label, generation), sd / Cytometer::spacing);
    Band cells{founders.first + std::exchange(blur.first, 0), {}};
    cells.values.resize(founders.values.size() + blur.values.size() - 1);
    convolve(blur, founders.values, cells.values);
    return cytometer_->measure(cells);
}

}  // namespace vivace::proliferation
