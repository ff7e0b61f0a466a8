#include "vivace/models/proliferation/fit/candidate.hpp"

namespace vivace::proliferation {
namespace {

template <class P> auto laws_of(P& population) {
    return std::array{std::pair{"", &population.cycle}, std::pair{"first_division", &population.first_division},
                      std::pair{"stop", &population.stop}, std::pair{"lifetime", &population.lifetime}};
}

/// Calls `visit(population, law, key, number)` for every number of a population model, always in one order.
template <class H, class Visit> void for_each_number(H& model, const Visit& visit) {
    for (std::size_t k = 0; k < model.populations.size(); ++k) {
        auto& population = model.populations[k];
        visit(k, "", "share", population.share);
        for (const auto& [name, law] : laws_of(population)) {
            if (!*law) continue;
            visit(k, name, "mean", (*law)->mean);
            visit(k, name, "sd", (*law)->sd);
        }
        visit(k, "", "death_rate", population.death_rate);
        visit(k, "", "newborn_loss", population.newborn_loss);
    }
    visit(std::nullopt, "", "ratio", model.label.ratio);
    visit(std::nullopt, "", "decay", model.label.decay);
    visit(std::nullopt, "", "partition_noise", model.label.partition_noise);
    for (auto& scale : model.scales) visit(std::nullopt, "", "scale", scale);
}

}  // namespace

Candidate::Candidate(std::string name, const PopulationModelOf<Adjustable>& family) : name_(std::move(name)) {
    outline_.start = family.start;
    for (const auto& population : family.populations) {
        const auto from = laws_of(population);
        const auto to = laws_of(outline_.populations.emplace_back(Population{population.name}));
        for (std::size_t i = 0; i < from.size(); ++i) {
            if (*from[i].second) *to[i].second = Law{(*from[i].second)->shape};
        }
    }
    for_each_number(family, [&](auto population, const char* law, const char* key, const Adjustable& number) {
        parameters_.push_back({population, law, key, number.range()});
    });
    find_free();
    outline_ = model_at(CubePoint(dimensions()));
}

Candidate Candidate::with_scales(const std::vector<Scale>& scales) const {
    Candidate scaled = *this;
    std::erase_if(scaled.parameters_, [](const Parameter& parameter) { return parameter.sample.has_value(); });
    for (std::size_t s = 0; s < scales.size(); ++s) {
        scaled.parameters_.push_back({.population = {},
                                      .law = "",
                                      .key = "scale",
                                      .range = scales[s].range,
                                      .sample = s,
                                      .drifts = scales[s].drifts});
    }
    scaled.outline_.scales.assign(scales.size(), 1);
    scaled.find_free();
    return scaled;
}

Candidate Candidate::without_drift() const {
    Candidate held = *this;
    for (Parameter& parameter : held.parameters_) {
        if (std::exchange(parameter.drifts, false)) parameter.range = {1, 1};
    }
    return held;
}

bool Candidate::fits_label() const {
    return std::ranges::any_of(free_,
                               [&](std::size_t i) { return !parameters_[i].population && !parameters_[i].sample; });
}

void Candidate::find_free() {
    Range total;
    for (const Parameter& parameter : parameters_) {
        if (parameter.is_share()) total = {total.low + parameter.range.low, total.high + parameter.range.high};
    }
    free_.clear();
    last_share_.reset();
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
        Range& range = parameters_[i].range;
        if (parameters_[i].is_share() && !range.fixed()) {  // narrowed to what the others can make up to 1
            range = {std::max(range.low, 1 - (total.high - range.high)),
                     std::min(range.high, 1 - (total.low - range.low)), range.logarithmic};
            if (range.high - range.low < 1e-12) range.high = range.low;
            if (!range.fixed()) last_share_ = i;
        }
        if (!range.fixed() && !parameters_[i].drifts) free_.push_back(i);
    }
}

Range Candidate::open_range(std::size_t parameter, double rest) const {
    const Range& own = parameters_[parameter].range;
    if (!parameters_[parameter].is_share() || own.fixed()) return own;
    Range open{rest, rest};
    for (std::size_t later = parameter + 1; later < parameters_.size(); ++later) {
        const Range& range = parameters_[later].range;
        if (parameters_[later].is_share()) open = {open.low - range.high, open.high - range.low};
    }
    return {std::clamp(open.low, own.low, own.high), std::clamp(open.high, own.low, own.high), own.logarithmic};
}

std::vector<double> Candidate::values_at(const CubePoint& point) const {
    std::vector<double> values(parameters_.size());
    double rest = 1;
    for (std::size_t i = 0, side = 0; i < values.size(); ++i) {
        const Range range = open_range(i, rest);
        values[i] = parameters_[i].range.fixed() || is_dependent(i) ? range.low : range.at(point[side++]);
        if (parameters_[i].is_share()) rest -= values[i];
    }
    return values;
}

CubePoint Candidate::point_of(const std::vector<double>& values) const {
    CubePoint point;
    double rest = 1;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const Range range = open_range(i, rest);
        if (!parameters_[i].range.fixed() && !is_dependent(i)) point.push_back(range.fraction_of(values[i]));
        if (parameters_[i].is_share()) rest -= range.at(range.fraction_of(values[i]));
    }
    return point;
}

PopulationModel Candidate::model_at(const CubePoint& point) const {
    PopulationModel model = outline_;
    const std::vector<double> values = values_at(point);
    auto value = values.begin();
    for_each_number(model, [&](auto, auto, auto, double& number) { number = *value++; });
    return model;
}

Candidate Candidate::holding(std::size_t parameter, double value) const {
    Candidate held = *this;
    held.parameters_[parameter].range = {value, value};
    held.find_free();
    return held;
}

std::string Candidate::name_of(std::size_t parameter) const {
    const auto& [population, law, key, range, sample, drifts] = parameters_[parameter];
    if (sample) return fmt::format("sample[{}].{}", *sample, key);
    return key_path(key_path(population ? outline_.populations[*population].name : "label", law), key);
}

void Candidate::order_names(const CubePoint& point) {
    const auto ranges_of = [&](std::size_t k) {
        std::vector<std::tuple<std::string, std::string, double, double>> ranges;
        for (const auto& [population, law, key, range, sample, drifts] : parameters_) {
            if (population == k) ranges.emplace_back(law, key, range.low, range.high);
        }
        return ranges;
    };
    const bool is_named = std::ranges::count(named_candidates(), name_) > 0;
    const std::vector<Population> found = model_at(point).populations;
    std::vector<std::size_t> holder(found.size());  // of each name
    for (std::size_t k = 0; k < found.size(); ++k) {
        holder[k] = k;
        for (std::size_t j = 0; j < k && found[k].cycle; ++j) {
            const bool alike = found[j].cycle && found[j].cycle->shape == found[k].cycle->shape &&
                               (is_named || ranges_of(j) == ranges_of(k));
            if (alike && found[holder[j]].cycle->mean < found[holder[k]].cycle->mean) std::swap(holder[j], holder[k]);
        }
    }
    for (std::size_t k = 0; k < found.size(); ++k) outline_.populations[holder[k]].name = found[k].name;
}

const std::vector<std::string>& named_candidates() {
    static const std::vector<std::string> names{"P", "PQ", "SF", "SFQ", "SIFQ"};
    return names;
}

std::vector<PopulationOf<Adjustable>> named_populations(const std::string& name, Shape shape) {
    // The bounds are those of Nobile et al. 2020 for leukemia cells; the intermediate population's are ours.
    std::vector<PopulationOf<Adjustable>> populations;
    const auto add = [&](char letter, const char* word, std::optional<LawOf<Adjustable>> cycle) {
        if (name.find(letter) != std::string::npos) populations.push_back({word, {0, 1}, cycle});
    };
    add('Q', "quiescent", {});
    add('P', "proliferating", {{shape, {30, 250}, {0.01, 40}}});
    add('S', "slow", {{shape, {63, 250}, {0.01, 40}}});
    add('I', "intermediate", {{shape, {30, 250}, {0.01, 40}}});
    add('F', "fast", {{shape, {30, 63}, {0.01, 30}}});
    return populations;
}

}  // namespace vivace::proliferation
