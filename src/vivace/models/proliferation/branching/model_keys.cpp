#include "vivace/models/proliferation/branching/model_keys.hpp"

#include <set>

namespace vivace::proliferation {
namespace {

Key& restrict(Key& key, const Domain& domain) {
    if (domain.unit != nullptr) key.unit(domain.unit);
    if (domain.most) key.at_most(*domain.most);
    return domain.may_be_zero ? key.at_least(0) : key.above(0);
}

Key& add_number(Keys& keys, const char* name, double& number, const Domain& domain, const char* doc) {
    return restrict(keys.add(name, number, doc), domain);
}

Key& add_number(Keys& keys, const char* name, Adjustable& number, const Domain& domain, const char* doc) {
    number.domain = domain;
    return keys.add(name, number, doc).shorthand("value");
}

Range range_of(double number) { return {number, number}; }
Range range_of(const Adjustable& number) { return number.range(); }

template <class Number> void add_law(Keys& keys, const char* name, std::optional<LawOf<Number>>& law, const char* doc) {
    const auto declare = [&law](Keys& inner) {
        inner.add("law", law->shape, "A normal law is cut off at 0; its mean and sd are those before the cut.")
            .choices({"normal", "lognormal", "gamma"});
        add_number(inner, "mean", law->mean, {"h", false}, "The mean time.").required();
        add_number(inner, "sd", law->sd, {"h"}, "Its standard deviation; 0 for a fixed time.").required();
    };
    const auto table = [&law, declare] {
        if (!law) law.emplace();
        return Slot{Slot::Table{declare, [](Problems& /*problems*/) {}}};
    };
    keys.add_slot(name, {Slot::Optional{[&law] { return law.has_value(); }, table}}, doc);
}

}  // namespace

void Adjustable::declare(Keys& keys) {
    restrict(keys.add("value", value, "Fixes it; a bare number means the same."), domain);
    restrict(keys.add("min", min, "Fits it, from here ..."), domain);
    restrict(keys.add("max", max, "... to here."), domain);
    keys.add("scale", scale, "On which it is searched.").choices({"linear", "log"});
}

void Adjustable::check(Problems& problems) {
    if (!problems.given("min") && !problems.given("max")) {
        if (value) min = max = std::nullopt;
        if (value == 0.0 && !domain.may_be_zero) problems.add("", "needs a value, or a min and a max.");
        return;
    }
    if (problems.given("value")) problems.add("value", "fixes the number, so it cannot have a min or a max.");
    value.reset();
    if (!min || !max) return problems.add("", "needs both a min and a max.");
    if (*min > *max) problems.add("max", "must not be below min.");
    if (scale == Scale::log && *min == 0) problems.add("min", "must be above 0 on a log scale.");
}

Positive::Positive() {
    value.reset();
    domain.may_be_zero = false;
}

void Positive::check(Problems& problems) {
    if (!value && !min && !max) return problems.add("", "needs a value, or a min and a max.");
    Adjustable::check(problems);
}

template <class Number> PopulationKeys<Number>::PopulationKeys() {
    if constexpr (std::is_same_v<Number, Adjustable>) this->share = {0, 1};
}

template <class Number> void PopulationKeys<Number>::declare(Keys& keys) {
    keys.add("name", this->name, "For the results.").required();
    add_number(keys, "share", this->share, {nullptr, true, 1}, "Of the initial cells.").is_required =
        std::is_same_v<Number, double>;
    add_law(keys, "cycle", this->cycle, "The time from a cell's birth to its division. Without it, none divides.");
    add_law(keys, "first_division", this->first_division, "The time to a founder's division, in place of `start`.");
    add_law(keys, "stop", this->stop, "The time at which a founder's whole family stops dividing.");
    add_law(keys, "lifetime", this->lifetime, "The time at which a founder's whole family dies.");
    add_number(keys, "death_rate", this->death_rate, {"1/h"}, "Of each cell, at all times.");
    add_number(keys, "newborn_loss", this->newborn_loss, {nullptr, true, 1},
               "The chance that a daughter dies at birth.");
}

template <class Number> void PopulationKeys<Number>::check(Problems& problems) const {
    if (this->name.empty()) problems.add("name", "must not be empty.");
    if (!this->cycle && (this->first_division || this->stop))
        problems.add("cycle", "is missing, so first_division and stop would have no effect.");
}

template <class Number> void LabelKeys<Number>::declare(Keys& keys) {
    add_number(keys, "ratio", this->ratio, {nullptr, false, 1}, "A daughter's fluorescence over her mother's.");
    add_number(keys, "decay", this->decay, {"1/h"}, "The rate at which label is lost without division.");
    add_number(keys, "partition_noise", this->partition_noise, {nullptr, true, 1},
               "Uneven division: the standard deviation of the ratio's logarithm.");
}

template <class Number>
void check_populations(const std::vector<PopulationKeys<Number>>& populations, std::string_view key,
                       Problems& problems) {
    std::set<std::string> names;
    Range total;
    for (const auto& population : populations) {
        if (!names.insert(population.name).second) problems.add(key, "has the name \"{}\" twice.", population.name);
        total.low += range_of(population.share).low;
        total.high += range_of(population.share).high;
    }
    if (total.low <= 1 + 1e-6 && total.high >= 1 - 1e-6) return;
    problems.add(key, "has shares that sum to {}{:.7g}; they must sum to 1.",
                 total.fixed()   ? ""
                 : total.low > 1 ? "at least "
                                 : "at most ",
                 total.low > 1 ? total.low : total.high);
}

template struct PopulationKeys<double>;
template struct PopulationKeys<Adjustable>;
template struct LabelKeys<double>;
template struct LabelKeys<Adjustable>;
template void check_populations(const std::vector<PopulationKeys<double>>&, std::string_view, Problems&);
template void check_populations(const std::vector<PopulationKeys<Adjustable>>&, std::string_view, Problems&);

}  // namespace vivace::proliferation
