#include "vivace/engine/case/drug.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "vivace/core/error.hpp"
#include "vivace/engine/case/potencies.hpp"

namespace vivace {
namespace {

double between(const Drug::Sample& a, const Drug::Sample& b, double time) {
    return std::lerp(a.concentration, b.concentration, (time - a.time) / (b.time - a.time));
}

/// How much of a dose has been given, and how much of that is still in the plasma.
struct Course {
    double given, present;
};

Course course_of(const Drug::Dose& dose, double clearance, double time) {
    const double elapsed = time - dose.time;
    if (elapsed < 0) return {0, 0};
    if (dose.duration == 0) return {dose.concentration, dose.concentration * std::exp(-clearance * elapsed)};
    const double rate = dose.concentration / dose.duration;
    const double infused = std::min(elapsed, dose.duration);
    return {rate * infused,
            -rate / clearance * std::expm1(-clearance * infused) * std::exp(-clearance * (elapsed - infused))};
}

}  // namespace

void Drug::Dose::declare(Keys& keys) {
    keys.add("time", time, "When it begins.").unit("day").at_least(0).required();
    keys.add("concentration", concentration, "By how much it would raise the plasma level if given at once.")
        .unit("uM")
        .at_least(0)
        .required();
    keys.add("duration", duration, "Of an infusion at a constant rate; 0 is a bolus.").unit("day").at_least(0);
}

void Drug::Sample::declare(Keys& keys) {
    keys.add("time", time, "Of the sample.").unit("day").at_least(0).required();
    keys.add("concentration", concentration, "The plasma level then.").unit("uM").at_least(0).required();
}

void Drug::Block::declare(Keys& keys) {
    keys.add("ic50", ic50, "The level that halves the conductance.").unit("uM").above(0).required();
    keys.add("hill", hill, "The Hill coefficient.").above(0);
}

void Drug::Potencies::declare(Keys& keys) {
    keys.add("file", file, "A table with a row for each drug, and columns such as hERG_IC50, hERG_h and Cmax.")
        .required();
    keys.add("unit", unit, "Of the concentrations whose headings state none, such as \"nM\".");
    keys.add("channels", channels,
             "For a channel of the table, the cell's parameter that it scales, if that has an unusual name.");
}

void Drug::declare(Keys& keys) {
    keys.add("file", file, "A TOML file with one [[drug]], which gives every key that is not given here.");
    keys.add("name", name, "For the report. It is required, here or in the file.");
    keys.add("concentration", concentration, "A constant plasma level.").unit("uM").at_least(0);
    keys.add("doses", doses, "Boluses and infusions.");
    keys.add("half_life", half_life, "Of the doses in the plasma.").unit("day").above(0);
    keys.add("table", table, "Plasma levels in order of time, joined by straight lines; zero before and after.");
    keys.add("ec50", ec50, "Tumor: the level in tissue that kills at half the highest rate.").unit("uM").above(0);
    keys.add("max_kill", max_kill, "Tumor: the highest death rate that it adds.").unit("1/day").at_least(0);
    keys.add("block", block, "Heart: the conductances that it blocks, by name.");
    keys.add("potencies", potencies,
             "Heart: a table of IC50s and Hill coefficients, in which the name finds this drug.")
        .shorthand("file");
    keys.add("multiple", multiple, "A factor on the plasma level.").at_least(0);
}

void Drug::check(Problems& problems) {
    if (!problems.given("name")) return problems.add("name", "is missing.");
    bool is_given = problems.given("concentration") || problems.given("doses") || problems.given("table");
    if (potencies) {
        try {
            PotencyRow row = read_potencies(potencies->file, name, potencies->unit);
            potencies->blocks = std::move(row.blocks);
            if (row.cmax && !std::exchange(is_given, true)) concentration = *row.cmax;
        } catch (const InputError& error) {
            return problems.add("potencies", "cannot be used: {}", error.what());
        }
    }
    if (!is_given) {
        problems.add("", "is never given. Add a concentration, doses or a table{}.",
                     potencies ? "; or a Cmax among its potencies" : "");
    }
    if (table.size() == 1) problems.add("table", "needs two samples at least.");
    for (std::size_t i = 1; i < table.size(); ++i) {
        if (table[i].time > table[i - 1].time) continue;
        problems.add(fmt::format("table[{}].time", i), "must be later than the sample before it.");
    }
}

double Drug::level(double time) const {
    double sum = concentration;
    for (const Dose& dose : doses) sum += course_of(dose, std::numbers::ln2 / half_life, time).present;
    for (std::size_t i = 1; i < table.size(); ++i) {
        if (table[i - 1].time <= time && time <= table[i].time)
            return multiple * (sum + between(table[i - 1], table[i], time));
    }
    return multiple * sum;
}

double Drug::mean_level(double from, double to) const {
    const double clearance = std::numbers::ln2 / half_life;
    double area = 0;
    for (const Dose& dose : doses) {  // what was cleared is the area under the curve, times the clearance
        const Course before = course_of(dose, clearance, from);
        const Course after = course_of(dose, clearance, to);
        area += ((after.given - before.given) - (after.present - before.present)) / clearance;
    }
    for (std::size_t i = 1; i < table.size(); ++i) {
        const double first = std::max(from, table[i - 1].time);
        const double last = std::min(to, table[i].time);
        if (first < last) area += (last - first) * between(table[i - 1], table[i], (first + last) / 2);
    }
    return multiple * (concentration + std::max(area, 0.0) / (to - from));
}

std::vector<double> Drug::events() const {
    std::vector<double> times;
    for (const Dose& dose : doses) times.insert(times.end(), {dose.time, dose.time + dose.duration});
    for (const Sample& sample : table) times.push_back(sample.time);
    return times;
}

std::vector<Drug::Sample> Drug::course(double end) const {
    constexpr int even_samples = 600;
    constexpr std::size_t decay_samples = 4000;  // for all events together
    std::vector<double> times;
    for (int i = 0; i <= even_samples; ++i) times.push_back(end * i / even_samples);
    std::vector<double> bends = events();
    std::ranges::sort(bends);
    bends.erase(std::unique(bends.begin(), bends.end()), bends.end());
    std::erase_if(bends, [&](double time) { return time > end; });
    const bool decays_quickly = half_life < 4 * end / even_samples;
    const std::size_t each = decays_quickly ? std::min<std::size_t>(decay_samples / (bends.size() + 1), 16) : 0;
    for (const double time : bends) {
        times.insert(times.end(), {std::nextafter(time, -1.0), time, std::nextafter(time, 2 * end)});
        for (std::size_t i = 1; i <= each; ++i)
            times.push_back(time + 8 * half_life * static_cast<double>(i) / static_cast<double>(each));
    }
    std::ranges::sort(times);
    std::vector<Sample> samples;
    for (const double time : times) {
        if (time >= 0 && time <= end) samples.push_back({.time = time, .concentration = level(time)});
    }
    return samples;
}

void warn_of_late_treatment(std::string_view what, const std::vector<double>& times, double end, Log& log) {
    std::vector<double> late = times;
    std::erase_if(late, [&](double time) { return time < end * (1 - 1e-12); });
    if (late.empty()) return;
    log.warn("{} on day {:g}{} is not given in a run to day {:g}. A treatment's time is in days unless it has a unit.",
             what, std::ranges::min(late), late.size() > 1 ? " or later" : "", end);
}

void warn_of_late_doses(const std::vector<Drug>& drugs, double end, Log& log) {
    for (const Drug& drug : drugs) {
        std::vector<double> times;
        for (const Drug::Dose& dose : drug.doses) times.push_back(dose.time);
        warn_of_late_treatment(fmt::format("a dose of the drug {}", drug.name), times, end, log);
        const auto first =
            std::ranges::find_if(drug.table, [](const auto& sample) { return sample.concentration > 0; });
        if (first == drug.table.end()) continue;
        const double rise = (first == drug.table.begin() ? first : first - 1)->time;
        warn_of_late_treatment(fmt::format("the table of the drug {}", drug.name), {rise}, end, log);
    }
}

}  // namespace vivace
