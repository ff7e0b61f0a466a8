#include "vivace/study/workers/case_snapshot.hpp"

#include <algorithm>

#include "vivace/catalog/models.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/json_text.hpp"
#include "vivace/engine/case/fingerprint.hpp"
#include "vivace/engine/output/report.hpp"
#include "vivace/io/files.hpp"

namespace vivace {
namespace {

namespace fs = std::filesystem;

/// Walks two trees through the tables that both have, and takes `choose(a, b)` of their values. Null leaves one out.
template <class Choose> Json paired_values(const Json& a, const Json& b, const Choose& choose) {
    if (a.is_object() && b.is_object()) {
        Json table = Json::object();
        for (const auto& [key, value] : a.items()) {
            if (!b.contains(key)) continue;
            if (Json chosen = paired_values(value, b[key], choose); !chosen.is_null()) table[key] = std::move(chosen);
        }
        return table;
    }
    const auto lists_tables = [](const Json& list) {
        return list.is_array() && !list.empty() && std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_object));
    };
    if (!lists_tables(a) || !lists_tables(b) || a.size() != b.size()) return choose(a, b);
    Json list = Json::array();
    for (std::size_t i = 0; i < a.size(); ++i) list.push_back(paired_values(a[i], b[i], choose));
    return list;
}

/// Gives `shared` the stored keys that today's case leaves without any value.
void take_unset(Json& shared, const Json& today, const Json& stored) {
    for (const auto& [key, value] : stored.items()) {
        if (!today.contains(key)) {
            shared[key] = value;
        } else if (value.is_object() && today[key].is_object() && shared.contains(key)) {
            take_unset(shared[key], today[key], value);
        }
    }
}

/// A study of version 0.1 kept no snapshot, but its best values and its runs have resolved cases. Null without any.
Json resolved_case_in(const fs::path& folder, const std::string& name) {
    std::vector<fs::path> files{folder / "best.toml"};
    std::error_code absent;
    for (const fs::path& run : fs::directory_iterator(folder / "runs", absent)) {
        const std::string own = run.filename();
        const std::size_t digits = std::min(own.find_first_not_of("0123456789"), own.size());
        if (digits >= 4 && own.substr(digits) == (name.empty() ? "" : "-" + name)) files.push_back(run / "case.toml");
    }
    const auto file = std::ranges::find_if(files, [](const fs::path& path) { return exists(path); });
    return file == files.end() ? Json() : Document(read_file(*file), *file).root();
}

// A path is any bytes, and JSON takes only UTF-8. So bytes beyond ASCII, and % itself, are saved as %XX.

std::string to_saved(const fs::path& path) {
    std::string text;
    for (const unsigned char byte : path.native())
        text += byte < 0x80 && byte != '%' ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
    return text;
}

fs::path from_saved(std::string text) {
    for (std::size_t at = 0; (at = text.find('%', at)) != std::string::npos; ++at)
        text.replace(at, 3, 1, static_cast<char>(std::stoi(text.substr(at + 1, 2), nullptr, 16)));
    return text;
}

std::string checksum_of_input(const fs::path& input) { return input_checksums({input}).front(); }

Json read_snapshot(const fs::path& file) {
    Json saved = parse_json(read_file(file));
    const auto has = [&](const char* key) { return saved.contains(key) && saved[key].is_object(); };
    if (!has("shared") || !has("checksums"))
        throw InputError("{} is damaged. Use --force to start again.", file.string());
    return saved;
}

}  // namespace

CaseSnapshot::CaseSnapshot(Source source, std::string toml)
    : source_(std::move(source)), toml_(std::move(toml)), document_(toml_, source_.file) {}

CaseSnapshot::CaseSnapshot(const Source& source) : CaseSnapshot(source, read_file(source.file)) {}

CaseSnapshot CaseSnapshot::from_text(const std::string& text) {
    const Json tree = Json::parse(text);
    CaseSnapshot snapshot({.file = from_saved(tree.at("file")), .name = "", .study = tree.at("study")},
                          tree.at("toml"));
    snapshot.shared_ = tree.at("shared");
    snapshot.defaults_moved_ = tree.at("defaults_moved");
    for (const auto& [input, copy] : tree.at("copies").items()) snapshot.copies_[from_saved(input)] = from_saved(copy);
    for (const auto& [input, sum] : tree.at("checksums").items()) snapshot.checksums_[from_saved(input)] = sum;
    snapshot.document_.redirect(snapshot.copies_);
    snapshot.is_frozen_ = tree.at("frozen");
    snapshot.blames_study_ = true;
    return snapshot;
}

std::string CaseSnapshot::text() const {
    Json tree{{"file", to_saved(absolute(source_.file))},
              {"study", source_.study},
              {"toml", toml_},
              {"shared", shared_},
              {"defaults_moved", defaults_moved_},
              {"frozen", is_frozen_},
              {"copies", Json::object()},
              {"checksums", Json::object()}};
    for (const auto& [input, copy] : copies_) tree["copies"][to_saved(input)] = to_saved(copy);
    for (const auto& [input, sum] : checksums_) tree["checksums"][to_saved(input)] = sum;
    return json_text(tree);
}

std::string CaseSnapshot::saved_name() const {
    return fmt::format("snapshot{}{}.json", source_.name.empty() ? "" : "-", source_.name);
}

LoadedCase CaseSnapshot::load(Settings settings) const {
    for (Setting& setting : settings) {
        if (blames_study_) setting.origin = source_.study;
    }
    try {
        LoadedCase loaded = load_case(document_, std::move(settings));
        if (defaults_moved_) loaded.keep_stored(document_.extended(shared_, {}, ""));
        for (const fs::path& input : loaded.inputs()) require_unchanged(input);
        return loaded;
    } catch (const InputError&) {
        for (const auto& [input, sum] : checksums_) require_unchanged(input);  // which would be the true cause
        throw;
    }
}

void CaseSnapshot::require_unchanged(const fs::path& input) const {
    if (!is_frozen_ || copies_.contains(input) || !checksums_.contains(input)) return;
    try {
        if (checksum_of_input(input) == checksums_.at(input)) return;
    } catch (const InputError& error) {
        throw SystemError("{} has changed since the study began: {}", input.string(), error.what());
    }
    throw SystemError("{} has changed since the study began.", input.string());
}

bool CaseSnapshot::add_variant(LoadedCase& loaded) {
    const auto if_equal = [](const Json& a, const Json& b) { return a == b ? a : Json(); };
    shared_ = shared_.is_null() ? first_ = loaded.resolved() : paired_values(shared_, loaded.resolved(), if_equal);
    bool may_read_more = false;
    for (const fs::path& input : loaded.inputs()) {
        if (!add_input(input)) continue;
        const bool is_new_kind = extensions_.insert(input.extension()).second;
        may_read_more = may_read_more || is_new_kind || reads_unnamed_files_;
    }
    return may_read_more;
}

bool CaseSnapshot::add_input(const fs::path& input) {
    if (checksums_.contains(input)) return false;
    checksums_.emplace(input, checksum_of_input(input));
    return true;
}

void CaseSnapshot::check(LoadedCase& loaded) {
    loaded.check_start_from();
    Log silent;
    const Plan plan = loaded.prepare(
        {.device = Device::cpu(default_threads()), .ranks = serial(), .log = silent, .planned_ranks = 1});
    for (const fs::path& input : plan.inputs) reads_unnamed_files_ = add_input(input) || reads_unnamed_files_;
}

std::vector<fs::path> CaseSnapshot::inputs() const {
    std::vector<fs::path> all;
    all.reserve(checksums_.size());
    for (const auto& [input, sum] : checksums_) all.push_back(input);
    return all;
}

bool CaseSnapshot::resume(const fs::path& folder) {
    Json stored;
    if (exists(folder / saved_name())) {
        const Json saved = read_snapshot(folder / saved_name());
        std::set<Json> sums(saved["checksums"].begin(), saved["checksums"].end());
        for (const auto& [input, sum] : checksums_) sums.erase(sum);
        if (!sums.empty()) return false;
        stored = saved["shared"];
    } else {
        stored = resolved_case_in(folder, source_.name);
    }
    if (stored.is_null()) return true;
    // A default that differs from variant to variant follows from other keys, and is left to do so.
    const Json today = paired_values(shared_, stored, [](const Json& own, const Json&) { return own; });
    shared_ = paired_values(shared_, stored, [](const Json&, const Json& earlier) { return earlier; });
    take_unset(shared_, first_, stored);
    defaults_moved_ = shared_ != today;
    return true;
}

void CaseSnapshot::freeze(const fs::path& folder, const KeptInputs& kept) {
    for (const auto& [input, sum] : checksums_) {
        if (!kept.contains(input)) continue;
        const fs::path copy = absolute(folder / kept.at(input)).lexically_normal();
        if (checksum(copy) != sum) throw InputError("{} has changed while the study was reading it.", input.string());
        copies_[input] = copy;
    }
    document_.redirect(copies_);
    blames_study_ = true;
    is_frozen_ = true;
}

}  // namespace vivace
