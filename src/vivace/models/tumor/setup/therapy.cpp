#include "vivace/models/tumor/setup/therapy.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"
#include "vivace/core/scalar.hpp"

namespace vivace::tumor {

void Blockade::declare(Keys& keys) {
    keys.add("start", start, "When it begins.").unit("day").at_least(0).required();
    keys.add("end", end, "When it ends.").unit("day").required();
    keys.add("level", level, "From 0, no effect, to 1, no suppression left.").at_least(0).at_most(1);
}

void Blockade::check(Problems& problems) const {
    if (end <= start) problems.add("end", "must be later than the start.");
}

void RadiationFraction::declare(Keys& keys) {
    keys.add("time", time, "When it is given.").unit("day").at_least(0).required();
    keys.add("dose", dose, "Everywhere; or, with a map, where the map is 1 (by default 1 Gy).").unit("Gy").at_least(0);
    keys.add("map", map, "A NIfTI image of the dose, in the scan's coordinates or else the grid's; zero beyond it.");
}

void RadiationFraction::check(Problems& problems) {
    if (!dose && !map) problems.add("", "needs a dose or a map.");
    dose = dose.value_or(1);
}

void Therapy::declare_drugs(Keys& keys) {
    keys.add("drug", drugs, "Cytotoxic drugs. Their death rates add up.").changeable();
}

void Therapy::declare_fractions(Keys& keys) { keys.add("fractions", fractions, "The schedule.").changeable(); }

void Therapy::declare_blockades(Keys& keys) {
    keys.add("blockade", blockades, "Times under a checkpoint inhibitor. Where they overlap, the highest counts.")
        .changeable();
}

void Therapy::sort_fractions() { std::ranges::stable_sort(fractions, {}, &RadiationFraction::time); }

std::vector<double> Therapy::events() const {
    std::vector<double> times;
    for (const Drug& given : drugs) std::ranges::copy(given.events(), std::back_inserter(times));
    for (const Blockade& blockade : blockades) times.insert(times.end(), {blockade.start, blockade.end});
    for (const RadiationFraction& fraction : fractions) times.push_back(fraction.time);
    std::ranges::sort(times);
    return times;
}

double Therapy::blockade_at(double day) const {
    double level = 0;
    for (const Blockade& blockade : blockades) {
        if (blockade.start <= day && day < blockade.end) level = std::max(level, blockade.level);
    }
    return level;
}

// For the kill f = x/(x + ec50), the gap between f of the mean and the mean of f (Jensen's) is |f''|/2 times the
// variance of x. The bound is what a third of a half-life costs a strong drug.
double Therapy::resolving_step(double from, double step) const {
    constexpr double most_error = 1e-4;  // in the logarithm of the surviving share
    for (const Drug& drug : drugs) {
        const double first = drug.level(from + 2 * time_tolerance) / drug.ec50;
        while (step > 100 * time_tolerance) {
            const double last = drug.level(from + step - 2 * time_tolerance) / drug.ec50;
            const double gap = square(last - first) / (12 * cube(1 + std::min(first, last)));
            if (drug.max_kill * step * gap <= most_error) break;
            step /= 2;
        }
    }
    return step;
}

void Therapy::warn_if_late(double end, Log& log) const {
    warn_of_late_doses(drugs, end, log);
    std::vector<double> times(fractions.size());
    std::ranges::transform(fractions, times.begin(), &RadiationFraction::time);
    warn_of_late_treatment("a fraction of radiation", times, end, log);
    times.resize(blockades.size());
    std::ranges::transform(blockades, times.begin(), &Blockade::start);
    warn_of_late_treatment("a blockade", times, end, log);
}

Json Therapy::history(double day) const {
    const auto is_past = [&](double time) { return time < day - time_tolerance; };
    Json given{{"fractions", Json::array()}, {"drugs", Json::object()}};
    for (const RadiationFraction& fraction : fractions) {
        if (is_past(fraction.time)) given["fractions"].push_back({fraction.time, *fraction.dose});
    }
    for (const Drug& drug : drugs) {
        Json& doses = given["drugs"][drug.name];
        for (const Drug::Dose& dose : drug.doses) {
            if (is_past(dose.time))
                doses.push_back({dose.time, drug.multiple * dose.concentration, dose.duration, drug.half_life});
        }
        if (doses.is_array()) std::sort(doses.begin(), doses.end());
    }
    return given;
}

void Therapy::require_history(const Json& given, double day) const {
    const Json own = history(day);
    if (own["fractions"] != given["fractions"]) {
        throw InputError(
            "a change on day {:g} cannot add, alter or remove a fraction of radiation before that day. To add a later "
            "one, set the next item of radiation.fractions.",
            day);
    }
    for (const auto& [name, doses] : given["drugs"].items()) {
        if (own["drugs"].contains(name)) continue;
        throw InputError("a change cannot remove or rename the drug {}. Take away its later doses instead.", name);
    }
    for (const auto& [name, doses] : own["drugs"].items()) {
        if (doses == given["drugs"].value(name, Json())) continue;
        throw InputError(
            "a change on day {:g} cannot add, alter or remove a dose of {} that begins before that day, nor alter its "
            "half_life. To add a later dose, set the next item of its doses.",
            day, name);
    }
}

}  // namespace vivace::tumor
