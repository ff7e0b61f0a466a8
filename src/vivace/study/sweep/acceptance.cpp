#include "vivace/study/sweep/acceptance.hpp"

#include "vivace/core/read_quantity.hpp"
#include "vivace/core/text.hpp"

namespace vivace {
namespace {

/// The two ends that an entry states, of which one may be null; or two nulls.
std::pair<Json, Json> ends_of(const Json& given) {
    if (given.is_boolean()) return {given == true ? 1 : 0, given == true ? 1 : 0};
    if (given.is_array() && given.size() == 2) return {given[0], given[1]};
    if (!given.is_object() || given.size() != given.count("low") + given.count("high")) return {};
    return {given.value("low", Json()), given.value("high", Json())};
}

}  // namespace

Acceptance::Acceptance(const Document& study, const std::function<std::string(const std::string& result)>& unit_of) {
    Problems problems(study, "accept");
    const Json entries = entries_of(study, "accept");
    for (const auto& [result, given] : entries.items()) {
        const auto [low, high] = ends_of(given);
        if (low.is_null() && high.is_null()) {
            problems.add(result, "must be a range, such as [250, 350] or {{ high = \"0.4 s\" }}; or true or false.");
            continue;
        }
        Allowed range{.result = result, .unit = unit_of(result)};
        Key key;
        if (!range.unit.empty()) key.unit(range.unit);
        try {
            if (!low.is_null()) range.low = to_quantity(low, key).value;
            if (!high.is_null()) range.high = to_quantity(high, key).value;
        } catch (const InputError& error) {
            problems.add(result, "has an end that {}", error.what());
        }
        if (range.low > range.high) problems.add(result, "is an empty range: its low end is above its high end.");
        ranges_.push_back(std::move(range));
    }
    if (study.gives("accept") && entries.empty())
        problems.add("", "names no result. Add one, as in apd90 = [250, 350].");
    problems.raise();
}

Figure Acceptance::judge(SweepTable& table, std::size_t judged, Log& log) const {
    std::vector<bool> passes(judged);
    for (std::size_t run = 0; run < judged; ++run) passes[run] = table.statuses[run].exit == Exit::finished;
    Table counts{{"Result", "From", "To", "Runs within"}, {}};
    const auto shown = [](double end) { return std::isfinite(end) ? fmt::format("{:g}", end) : ""; };
    for (const Allowed& range : ranges_) {
        const std::vector<double>* values = table.find(range.result);
        if (values == nullptr && table.count("finished") > 0) {
            log.warn("no run is accepted, since none has the result \"{}\"; {} Mend [accept], and add --resume.",
                     range.result, suggestion(range.result, table.names()));
        }
        std::size_t within = 0;
        for (std::size_t run = 0; run < judged; ++run) {
            const bool is_within = values != nullptr && (*values)[run] >= range.low && (*values)[run] <= range.high;
            within += is_within ? 1 : 0;
            passes[run] = passes[run] && is_within;
        }
        counts.rows.push_back(
            {with_unit(range.result, range.unit), shown(range.low), shown(range.high), std::to_string(within)});
    }
    for (std::size_t run = 0; run < table.statuses.size(); ++run)
        table.accepted.push_back(passes[run % judged] && table.statuses[run].exit == Exit::finished);
    return {"Acceptance",
            fmt::format("{} of {} {} lie within all ranges. The other figures show only those{}.",
                        std::ranges::count(passes, true), judged, judged < table.statuses.size() ? "controls" : "runs",
                        judged < table.statuses.size() ? ", and the runs that are paired with them" : ""),
            counts};
}

}  // namespace vivace
