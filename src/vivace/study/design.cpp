#include "vivace/study/design.hpp"

#include <boost/random/sobol.hpp>
#include <numeric>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/numerics/random_stream.hpp"

namespace vivace {
namespace {

constexpr double most_runs = 100'000;

struct Sampling {
    enum class Method { latin, sobol } method = Method::latin;
    int count = 0;
    std::int64_t seed = 1;

    void declare(Keys& keys) {
        keys.add("method", method, "How the points are spread.").choices({"latin", "sobol"});
        keys.add("count", count, "Give the number of points.").at_least(1).at_most(most_runs).required();
        keys.add("seed", seed, "Of the points.").at_least(0);
    }
};

/// The entries of a table by their keys' paths. TOML makes tables of a key with dots and without quotes.
void collect_entries(const Json& table, const std::string& path, Json& entries) {
    for (const auto& [key, value] : table.items()) {
        if (value.is_object() && !value.contains("low") && !value.contains("high")) {
            collect_entries(value, key_path(path, key), entries);
        } else {
            entries[key_path(path, key)] = value;
        }
    }
}

std::vector<CubePoint> points_of(const Document& study, std::size_t dimensions) {
    Sampling sampling;
    Document own = study.part([](const std::string&) { return false; });
    for (const std::string key : {"sample.method", "sample.count", "sample.seed"}) {
        if (study.gives(key)) own.fall_back(key, study, key);
    }
    read_keys(own, {Slot::Table{[&](Keys& keys) { keys.add("sample", sampling, ""); }, [](Problems&) {}}});
    return (sampling.method == Sampling::Method::sobol ? sobol_points : latin_hypercube)(sampling.count, dimensions,
                                                                                         sampling.seed);
}

}  // namespace

Json entries_of(const Document& study, const std::string& table) {
    const Json given = study.root().value(table, Json::object());
    if (!given.is_object()) throw InputError("{}: {} must be a table, written [{}].", study.where(table), table, table);
    Json entries = Json::object();
    collect_entries(given, "", entries);
    return entries;
}

double FreeParameter::number_at(double fraction) const {
    if (!whole) return *parse_number<double>(fmt::format("{:.9g}", range.at(fraction)));  // as it is shown
    const Range widened{range.low - 0.5, range.high + 0.5, range.logarithmic};  // so that the ends get their share
    return std::clamp(std::round(widened.at(fraction)), range.low, range.high);
}

Json FreeParameter::value_at(double fraction) const {
    const double number = number_at(fraction);
    return !unit.empty() ? Json(fmt::format("{} {}", number, unit)) : whole ? Json(std::llround(number)) : Json(number);
}

std::vector<FreeParameter> read_free_parameters(const Document& study, const std::string& table,
                                                const std::vector<std::string>& others) {
    std::vector<FreeParameter> parameters;
    Problems problems(study, table);
    const Json entries = entries_of(study, table);
    for (const auto& [entry, given] : entries.items()) {
        if (std::ranges::count(others, entry) > 0) continue;
        const Json log = value_at(given, "log");
        const bool is_known = !given.is_object() || (given.size() == (log.is_boolean() ? 3 : 2));
        const std::optional<Scale> ends =
            scale_of(given.is_object() ? Json{value_at(given, "low"), value_at(given, "high")} : given);
        if (!is_known || !ends || ends->values.size() != 2) {
            problems.add(
                entry,
                "must be a range, such as [0.1, 2], [\"6 h\", \"2 days\"] or {{ low = 0.1, high = 10, log = true }}.");
        } else if (!(ends->values[0] < ends->values[1])) {
            problems.add(entry, "is an empty range: its low end must be below its high end.");
        } else if (log == true && ends->values[0] <= 0) {
            problems.add(entry, "must lie above 0, to be on a log scale.");
        } else {
            const std::string key = entry.substr(entry.starts_with("ranges.") ? 7 : 0);
            parameters.push_back({key, {ends->values[0], ends->values[1], log == true}, ends->unit});
        }
    }
    if (parameters.empty() && problems.messages().empty())
        problems.add("", "names no key. Add one, as in \"growth.mitosis\" = [0.1, 2].");
    problems.raise();
    return parameters;
}

Design read_design(const Document& study, const std::function<bool(const FreeParameter&)>& is_whole) {
    Problems problems(study);
    const Json lists = entries_of(study, "sweep");
    std::vector<FreeParameter> parameters;
    std::vector<CubePoint> points(1);
    if (study.gives("sample")) {
        parameters = read_free_parameters(study, "sample", {"method", "count", "seed"});
        points = points_of(study, parameters.size());
    }
    auto runs = static_cast<double>(points.size());
    for (const auto& [key, list] : lists.items()) {
        if (!list.is_array() || list.empty())
            problems.add("sweep." + key, "must list one value at least, as in [0.3, 0.5].");
        if (std::ranges::count(parameters, key, &FreeParameter::key) > 0)
            problems.add("sweep." + key, "is in [sample] too.");
        runs *= static_cast<double>(list.size());
    }
    if (lists.empty() && parameters.empty())
        problems.add("sweep", "names no key. Add one, as in \"growth.mitosis\" = [0.3, 0.5], or a [sample].");
    if (runs > most_runs) problems.add("sweep", "makes {:.0f} runs; the most is {:.0f}.", runs, most_runs);
    problems.raise();

    Design design{.factors = {}, .points = points.size()};
    const auto count = static_cast<std::size_t>(runs);
    std::size_t stride = count;  // the last key varies fastest
    for (const auto& [key, list] : lists.items()) {
        Json& values = design.factors.emplace_back(Design::Factor{key, false, Json::array()}).values;
        stride /= list.size();
        for (std::size_t run = 0; run < count; ++run) values.push_back(list[run / stride % list.size()]);
    }
    for (std::size_t d = 0; d < parameters.size(); ++d) {
        parameters[d].whole = is_whole(parameters[d]);
        Json& values = design.factors.emplace_back(Design::Factor{parameters[d].key, true, Json::array()}).values;
        for (std::size_t run = 0; run < count; ++run)
            values.push_back(parameters[d].value_at(points[run % points.size()][d]));
    }
    return design;
}

std::vector<CubePoint> latin_hypercube(std::size_t count, std::size_t dimensions, std::uint64_t seed) {
    std::vector<CubePoint> points(count, CubePoint(dimensions));
    for (std::uint32_t d = 0; d < dimensions; ++d) {
        RandomStream random(seed, d);
        for (std::size_t i = 0; i < count; ++i) {  // std::shuffle differs from one library to the next
            points[i][d] = (static_cast<double>(i) + random.uniform()) / static_cast<double>(count);
            std::swap(points[i][d], points[random() % (i + 1)][d]);
        }
    }
    return points;
}

// Flipping the same random bits in all points moves them off the cube's faces, and keeps their balance.
std::vector<CubePoint> sobol_points(std::size_t count, std::size_t dimensions, std::uint64_t seed) {
    boost::random::sobol_engine<std::uint32_t, 32> sequence(dimensions);
    std::vector<CubePoint> points(count, CubePoint(dimensions));
    for (std::size_t i = 0; i < count; ++i) {
        for (std::uint32_t d = 0; d < dimensions; ++d) {
            const std::uint32_t bits = i == 0 ? 0 : sequence();  // Boost leaves out the first point
            points[i][d] = std::ldexp((bits ^ RandomStream(seed, d)()) + 0.5, -32);
        }
    }
    return points;
}

}  // namespace vivace
