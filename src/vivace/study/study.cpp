#include "vivace/study/study.hpp"

#include "vivace/core/error.hpp"
#include "vivace/core/resources.hpp"
#include "vivace/engine/fingerprint.hpp"
#include "vivace/engine/report.hpp"
#include "vivace/io/files.hpp"
#include "vivace/study/models.hpp"

namespace vivace {
namespace {

namespace fs = std::filesystem;

constexpr const char* identity_file = ResultsFolder::study_mark;

template <class T> std::vector<T> with(std::vector<T> list, std::initializer_list<T> more) {
    list.insert(list.end(), more);
    return list;
}

}  // namespace

StudyFolder::StudyFolder(const StudyOptions& options, std::vector<std::string> files, std::vector<fs::path> inputs,
                         const Json& identity)
    : options_(options),
      inputs_(with(std::move(inputs), {absolute(options.file)})),
      // A study has no checkpoint of its own to resume from, so only a fresh one is checked for earlier results.
      folder_(options.run.out,
              options.run.mode == ResultsFolder::Mode::fresh ? options.run.mode : ResultsFolder::Mode::force,
              with<std::string>(std::move(files), {identity_file, "study.toml"}), inputs_) {
    const fs::path& place = folder_.path();
    const std::string id = checksum_of_bytes(json_text(identity));
    const bool asked_to_resume = options.run.mode == ResultsFolder::Mode::resume;
    const bool resumes = asked_to_resume && exists(place / identity_file);
    if (resumes ? read_file(place / identity_file) != id : asked_to_resume && exists(place / "summary.json")) {
        throw InputError(
            "cannot resume: {} holds the results of another study, case or input. Use --force to start again.",
            place.string());
    }
    if (!folder_.holds_study() && exists(place / "runs") && !fs::is_empty(place / "runs"))
        throw InputError("{} is in the way. Move it, or choose another folder with --out.", (place / "runs").string());
    folder_.open(resumes);
    folder_.write(identity_file, id);
    folder_.write("study.toml", read_file(options.file));
}

void StudyFolder::conclude(const std::string& task, const std::string& hash, const Context& context,
                           RunResult& result) {
    result.summary = {
        {"format", 1},
        {"model", "study"},
        {"task", task},
        {"status", result.finished ? "finished" : "stopped"},
        {"results", result.outcome.results},
        {"warnings", context.log.warnings()},
        {"state_hash", hash},
        {"performance",
         {{"solve_seconds", clock_.seconds()}, {"threads", context.device.threads()}, {"ranks", context.ranks.size()}}},
        {"provenance",
         {{"version", build().version}, {"commit", build().commit}, {"inputs", input_checksums(inputs_)}}}};
    write_report(folder_, options_.run.title, result.outcome, result.summary);
}

LoadedCase load_variant(const StudyOptions& options, const fs::path& case_file,
                        const std::vector<std::string>& settings) {
    try {
        return load_case(case_file, settings);
    } catch (const InputError& error) {
        if (!options.settings.empty()) throw;
        std::string message = error.what();
        const std::string study = options.file.string() + ":";
        for (const std::string_view option : {"--set:", "--set"}) {
            for (std::size_t at = 0; (at = message.find(option, at)) != std::string::npos; at += study.size())
                message.replace(at, option.size(), study);
        }
        throw InputError("{}", message);
    }
}

void check_inputs(LoadedCase& loaded) {
    Log silent;
    loaded.prepare({.device = Device::cpu(default_threads()), .ranks = serial(), .log = silent, .planned_ranks = 1});
}

void refuse_setting_of(const std::string& key, const StudyOptions& options) {
    for (const std::string& setting : options.settings) {
        if (setting.starts_with(key + "=")) throw InputError("--set {}: the study varies that key.", setting);
    }
}

bool takes_whole_numbers(const fs::path& case_file, const Dial& dial) try {
    return value_at(load_case(case_file, {setting_for(dial.key, dial.value_at(1))}).resolved(), dial.key)
        .is_number_integer();
} catch (const InputError&) {
    return false;  // and whoever reads the case in earnest says why
}

/// Defaults are left out, so that a study still resumes in a release with more keys.
Json identity_of(LoadedCase& loaded) {
    return without_defaults(fingerprint(loaded.resolved(), input_checksums(loaded.inputs())), loaded.document());
}

std::string run_folder(std::size_t run, const std::string& case_name) {
    return fmt::format("runs/{:04}{}{}", run, case_name.empty() ? "" : "-", case_name);
}

bool has_finished(const fs::path& folder) {
    // The report is the last thing that a run writes.
    return exists(folder / "report.html") && exists(folder / "summary.json") &&
           read_summary(folder)["status"] == "finished";
}

Json numbers_of(const Json& tree, const std::string& prefix) {
    Json numbers = Json::object();
    if (tree.is_number()) numbers[prefix] = tree;
    if (tree.is_boolean()) numbers[prefix] = tree == true ? 1 : 0;
    if (!tree.is_structured()) return numbers;
    for (const auto& [key, value] : tree.items())
        numbers.update(numbers_of(value, tree.is_array() ? fmt::format("{}[{}]", prefix, key) : key_path(prefix, key)));
    return numbers;
}

std::vector<std::string> keys_of(const Json& table) {
    std::vector<std::string> keys;
    for (const auto& [key, value] : table.items()) keys.push_back(key);
    return keys;
}

}  // namespace vivace
