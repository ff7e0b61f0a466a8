#include "vivace/models/cardiac/tasks/varp/record.hpp"

namespace vivace::cardiac {

const Trial* ScanRecord::inducing() const {
    const auto found = std::ranges::find(trials, Verdict::induced, &Trial::verdict);
    return found == trials.end() ? nullptr : &*found;
}

void SiteFindings::list_circuit(Archive& archive, const std::string& table, std::span<const std::int32_t> ids,
                                bool holds) {
    if (record.inducing() == nullptr) return;
    const std::vector<std::uint64_t> own(ids.begin(), holds ? ids.end() : ids.begin());
    archive.table(table, own);
    archive.array("time", circuit);
}

Json to_json(const ScanRecord& record) {
    Json json{{"begun", record.begun},         {"finished", record.finished},        {"trials", Json::array()},
              {"chosen", record.chosen},       {"launched", record.launched},        {"waiting", record.waiting},
              {"first_ecg", record.first_ecg}, {"inducing_ecg", record.inducing_ecg}};
    for (const Trial& trial : record.trials)
        json["trials"].push_back(
            {trial.intervals, trial.verdict, trial.outlasted_watch, trial.cycle_length, trial.exit});
    const auto add = [&](const ScanRecord::Branch& branch) {
        json["tissues"].push_back({branch.interval, branch.step, branch.ecg});
    };
    add(record.trunk);
    std::ranges::for_each(record.branches, add);
    return json;
}

ScanRecord record_from(const Json& json) {
    ScanRecord record;
    json.at("begun").get_to(record.begun);
    json.at("finished").get_to(record.finished);
    json.at("chosen").get_to(record.chosen);
    json.at("launched").get_to(record.launched);
    json.at("waiting").get_to(record.waiting);
    json.at("first_ecg").get_to(record.first_ecg);
    json.at("inducing_ecg").get_to(record.inducing_ecg);
    for (const Json& trial : json.at("trials"))
        record.trials.push_back({trial[0], trial[1], trial[2], trial[3], trial[4]});
    for (const Json& tissue : json.at("tissues")) record.branches.push_back({tissue[0], tissue[1], tissue[2]});
    record.trunk = std::move(record.branches.at(0));
    record.branches.erase(record.branches.begin());
    return record;
}

}  // namespace vivace::cardiac
