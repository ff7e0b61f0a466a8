#include "vivace/study/study.hpp"

#include "vivace/core/error.hpp"
#include "vivace/core/resources.hpp"
#include "vivace/engine/case/fingerprint.hpp"
#include "vivace/engine/output/report.hpp"
#include "vivace/engine/state/checkpoint.hpp"
#include "vivace/io/files.hpp"

namespace vivace {
namespace {

namespace fs = std::filesystem;

constexpr const char* identity_file = ResultsFolder::study_mark;

std::vector<std::string> all_files(const StudyFolder::Contents& contents) {
    std::vector<std::string> files = contents.files;
    files.insert(files.end(), {identity_file, "study.toml"});
    for (const CaseSnapshot& snapshot : contents.cases) files.push_back(snapshot.saved_name());
    return files;
}

std::vector<fs::path> all_inputs(const StudyOptions& options, const StudyFolder::Contents& contents) {
    std::vector<fs::path> inputs = contents.inputs;
    for (const CaseSnapshot& snapshot : contents.cases) std::ranges::copy(snapshot.inputs(), back_inserter(inputs));
    inputs.push_back(absolute(options.file).lexically_normal());
    return inputs;
}

/// Null for a run that has stored nothing sound.
Json revision_in(const fs::path& folder) try {
    if (exists(folder / "summary.json"))
        return read_summary(folder).value(Json::json_pointer("/provenance/revision"), Json(0));
    if (!has_checkpoint(folder / "checkpoint")) return nullptr;
    return SoundCheckpoint(folder / "checkpoint", serial()).manifest().value("revision", Json(0));
} catch (const InputError&) {
    return nullptr;  // and whoever needs it says why
}

}  // namespace

StudyFolder::StudyFolder(const StudyOptions& options, const Contents& contents)
    : options_(options),
      inputs_(all_inputs(options, contents)),
      // A study has no checkpoint of its own to resume from, so only a fresh one is checked for earlier results.
      folder_(options.run.out,
              options.run.mode == ResultsFolder::Mode::fresh ? options.run.mode : ResultsFolder::Mode::force,
              all_files(contents), inputs_),
      checksums_(input_checksums(inputs_)) {
    const fs::path& place = folder_.path();
    const std::string id = checksum_of_bytes(json_text(contents.identity));
    const bool asked_to_resume = options.run.mode == ResultsFolder::Mode::resume;
    const bool resumes = asked_to_resume && exists(place / identity_file);
    const auto resume = [&](CaseSnapshot& snapshot) { return snapshot.resume(place); };
    if (resumes ? read_file(place / identity_file) != id || !std::ranges::all_of(contents.cases, resume)
                : asked_to_resume && (exists(place / "summary.json") || has_checkpoint(place / "checkpoint"))) {
        throw InputError(
            "cannot resume: {} holds the results of another study, case or input. Use --force to start again.",
            place.string());
    }
    if (!folder_.holds_study() && exists(place / "runs") && !fs::is_empty(place / "runs"))
        throw InputError("{} is in the way. Move it, or choose another folder with --out.", (place / "runs").string());
    folder_.open(resumes);
    folder_.claim_runs({});
    folder_.write(identity_file, id);
    folder_.write("study.toml", contents.study);
    kept_ = keep_inputs(folder_, inputs_, {.most_bytes = INFINITY, .base = inputs_.back().parent_path()});
    for (CaseSnapshot& snapshot : contents.cases) {
        snapshot.freeze(place, kept_);
        folder_.write(snapshot.saved_name(), snapshot.text());
    }
}

void StudyFolder::claim(std::span<const RunRequest> requests) {
    std::vector<std::string> names;
    for (const RunRequest& request : requests) {
        if (!request.folder.empty()) names.push_back("runs" / request.folder.filename());
    }
    folder_.claim_runs(names);
}

Json StudyFolder::portable(const Json& resolved) const {
    KeptInputs copies;
    for (const auto& [input, name] : kept_) copies[absolute(folder_.path() / name).lexically_normal()] = name;
    return naming_copies(resolved, copies);
}

void StudyFolder::conclude(const std::string& task, const std::string& hash, const Context& context, RunResult& result,
                           const std::string& error) {
    result.summary = make_summary({.model = "study",
                                   .task = task,
                                   .finished = result.finished,
                                   .error = error,
                                   .results = result.outcome.results,
                                   .units = Json::object(),
                                   .warnings = context.log.warnings(),
                                   .state_hash = hash,
                                   .performance = {{"solve_seconds", clock_.seconds()},
                                                   {"threads", context.device.threads()},
                                                   {"ranks", context.ranks.size()}},
                                   .provenance = {{"inputs", checksums_}}});
    write_report(folder_, options_.run.title, result.outcome, result.summary);
}

void refuse_setting_of(const std::string& key, const StudyOptions& options) {
    for (const std::string& setting : options.settings) {
        if (setting.starts_with(key + "=")) throw InputError("--set {}: the study varies that key.", setting);
    }
}

bool takes_whole_numbers(const CaseSnapshot& snapshot, const FreeParameter& parameter) try {
    return value_at(snapshot.load({Setting{parameter.key, parameter.value_at(1), "study"}}).resolved(), parameter.key)
        .is_number_integer();
} catch (const InputError&) {
    return false;  // and whoever reads the case in earnest says why
}

/// Defaults are left out, so that a study still resumes in a release with more keys.
Json identity_of(LoadedCase& loaded) {
    return without_defaults(fingerprint(loaded.resolved(), input_checksums(loaded.inputs())), loaded.document());
}

bool erase_if_outdated(const fs::path& folder, int revision) {
    const Json stored = revision_in(folder);
    if (stored.is_null() || stored == revision) return false;
    ResultsFolder::erase(folder);
    return true;
}

void warn_of_outdated(std::size_t count, std::string_view what, Log& log) {
    if (count == 0) return;
    log.warn("{} of the stored {} came from another release's solver, whose results differ, and are done again.", count,
             what);
}

void repeat_warnings(const std::vector<std::pair<std::string, Json>>& runs, Log& log) {
    constexpr std::size_t most = 10;
    std::map<std::string, std::vector<std::string>> labels;
    for (const auto& [label, warnings] : runs) {
        for (const Json& warning : warnings) labels[warning].push_back(label);
    }
    std::size_t shown = 0;
    for (const auto& [warning, given_by] : labels) {
        const std::string others = given_by.size() > 1 ? fmt::format(" and {} more", given_by.size() - 1) : "";
        if (++shown <= most) log.warn("in {}{}: {}", given_by[0], others, warning);
    }
    if (shown > most) log.warn("the runs' own summaries have {} more warnings.", shown - most);
}

}  // namespace vivace
