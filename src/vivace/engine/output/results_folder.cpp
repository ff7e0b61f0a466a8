#include "vivace/engine/output/results_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <regex>
#include <sstream>

#include "vivace/core/error.hpp"
#include "vivace/engine/state/checkpoint.hpp"
#include "vivace/io/files.hpp"

namespace vivace {
namespace {

namespace fs = std::filesystem;

constexpr const char* ledger_name = "vivace.files";
constexpr const char* runs_mark = "runs/";  // in the ledger of a study that lists its runs

std::vector<std::string> names_in(const fs::path& path, const std::string& folder, const std::regex& pattern) {
    std::vector<std::string> names;
    std::error_code absent;
    for (const fs::path& entry : fs::directory_iterator(path / folder, absent)) {
        if (std::regex_match(entry.filename().string(), pattern)) names.push_back(folder / entry.filename());
    }
    return names;
}

/// The folders that have the names that a study gives to its runs.
std::vector<std::string> numbered_runs(const fs::path& path) {
    return names_in(path, "runs", std::regex(R"(\d{4,6}(-[\w-]+)?)"));
}

/// The next names in a series such as "cells/000007.csv"; none for another name.
std::vector<std::string> successors_of(const std::string& name) {
    static const std::regex pattern(R"((.+/\D*)(\d{6})(.*))");
    constexpr int ahead = 63;
    std::vector<std::string> names;
    if (std::smatch match; std::regex_match(name, match, pattern)) {
        for (int next = 1; next <= ahead; ++next)
            names.push_back(fmt::format("{}{:06}{}", match.str(1), std::stoi(match[2]) + next, match.str(3)));
    }
    return names;
}

/// Removes a folder and those above it, as far as they are empty. A link stays.
void remove_empty_folders(const fs::path& path, fs::path folder) {
    std::error_code not_empty;
    while (!folder.empty() && !fs::is_symlink(path / folder) && fs::remove(path / folder, not_empty))
        folder = folder.parent_path();
}

/// The list is only a file in the folder, so a name from it is not trusted to stay inside.
bool is_inside(const fs::path& folder, const fs::path& file) {
    const fs::path relative = (fs::weakly_canonical(file.parent_path()) / file.filename())
                                  .lexically_normal()
                                  .lexically_relative(fs::weakly_canonical(folder));
    return !relative.empty() && *relative.begin() != ".." && relative != ".";
}

}  // namespace

ResultsFolder::ResultsFolder(fs::path path, Mode mode, const std::vector<std::string>& files,
                             const std::vector<fs::path>& inputs)
    : path_(std::move(path)) {
    if (fs::exists(path_) && !fs::is_directory(path_))
        throw InputError("--out {} is a file, not a folder.", path_.string());
    const bool is_ours = fs::exists(path_ / ledger_name);
    if (is_ours) read_ledger();
    std::vector<std::string> planned{"case.toml",  "summary.json",  "report.html",  "report.json",
                                     "series.csv", "fields.vtkhdf", "progress.json"};
    planned.insert(planned.end(), files.begin(), files.end());
    if (!is_ours) planned.insert(planned.end(), {"frames", "checkpoint"});
    for (const std::string& name : planned) {
        if (!fs::exists(path_ / name) || own_.contains(name)) continue;
        throw InputError("{} is in the way, and Vivace did not write it. Move it, or choose another folder with --out.",
                         (path_ / name).string());
    }
    if (std::ranges::count(files, study_mark) > 0) require_own_runs();
    if (!is_ours) return;

    for (const fs::path& input : inputs) note_input(input);
    lock();
    try {
        if (mode == Mode::fresh && !own_.empty()) {
            throw InputError(
                "{} already holds results. Add --resume to go on with them, --force to replace them, or "
                "choose another folder with --out.",
                path_.string());
        }
        if (mode == Mode::resume && holds_study())
            throw InputError("{} holds a study, not one run. Resume it with its own command.", path_.string());
        if (mode == Mode::resume && !has_checkpoint(path_ / "checkpoint") && fs::exists(path_ / "summary.json")) {
            throw InputError("{} holds results but no checkpoint to resume from. Use --force to start again.",
                             path_.string());
        }
        if (mode != Mode::resume || !has_checkpoint(path_ / "checkpoint")) require_own_frames();
    } catch (...) {
        close(ledger_);
        throw;
    }
}

ResultsFolder::~ResultsFolder() {
    if (writing_.valid()) writing_.wait();
    if (ledger_ >= 0) close(ledger_);
}

void ResultsFolder::read_ledger() {
    std::istringstream names(read_file(path_ / ledger_name));
    for (std::string name; std::getline(names, name);) {
        if (name.ends_with('/')) {
            if (name == runs_mark || is_inside(absolute(path_), absolute(path_) / fs::path(name).parent_path()))
                runs_.insert(name);
        } else if (is_inside(absolute(path_), absolute(path_) / name)) {
            own_.insert(name);
        } else if (fs::path(name).parent_path() == "frames") {
            linked_.insert(name);
        }
    }
    if (!holds_study() || runs_.contains(runs_mark) || fs::is_symlink(path_ / "runs")) return;
    for (const std::string& run : numbered_runs(path_)) runs_.insert(run + '/');  // version 0.1 did not list them
}

void ResultsFolder::note_input(const fs::path& input) {
    const std::string name = fs::weakly_canonical(input).lexically_relative(fs::weakly_canonical(path_));
    // A folder's own case, and the copies that it names, may run again where they are.
    if (own_.contains(name) && (name == "case.toml" || name.starts_with("inputs/"))) {
        inputs_.insert(name);
        return;
    }
    const auto holds_it = [&](const std::string& folder) {
        return folder != runs_mark && (name + '/').starts_with(folder);
    };
    if (name == "." || own_.contains(name) || holds_it("checkpoint/") || std::ranges::any_of(runs_, holds_it)) {
        throw InputError("the case reads {}, which this run would replace. Choose another folder with --out.",
                         input.string());
    }
}

void ResultsFolder::require_own_frames() const {
    for (const std::string& name : names_in(path_, "frames", std::regex(R"((\d+|[a-z]+)-\d+\.h5)"))) {
        if (own_.contains(name)) continue;
        throw InputError("{} is in the way, and {}. Move it, or choose another folder with --out.",
                         (path_ / name).string(),
                         linked_.contains(name) ? "Vivace removes nothing behind a link" : "Vivace did not write it");
    }
}

void ResultsFolder::require_own_runs() const {
    for (const std::string& run : numbered_runs(path_)) {
        if (runs_.contains(run + '/') || !fs::exists(path_ / run / ledger_name)) continue;
        throw InputError(
            "{} is in the way, and this study did not make it. Move it, or choose another folder with --out.",
            (path_ / run).string());
    }
}

void ResultsFolder::lock() {
    std::error_code failure;
    fs::create_directories(path_, failure);
    ledger_ = ::open((path_ / ledger_name).c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (ledger_ < 0)
        throw InputError("cannot write to {}: {}.", path_.string(), failure ? failure.message() : std::strerror(errno));
    // Other failures mean a file system without locks, which must not keep a cluster's users from running.
    if (flock(ledger_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(std::exchange(ledger_, -1));
        throw InputError("another run is writing to {}. Wait for it, or choose another folder with --out.",
                         path_.string());
    }
}

void ResultsFolder::open(bool keep_results) {
    if (ledger_ < 0) {
        lock();
        if (fs::file_size(path_ / ledger_name) > 0)
            throw InputError("another run has just written to {}.", path_.string());
    }
    // In this order, a kill leaves no claim to results that are partly gone, and nothing partial to resume from.
    for (const char* name : {"summary.json", "report.html", "report.json"}) remove(name);
    if (keep_results) return;
    remove(study_mark);
    remove_checkpoint(path_ / "checkpoint");
    erase_runs();
    remove_empty_folders(path_, "checkpoint");
    for (const std::string& name : own_) {
        remove(name);
        remove_empty_folders(path_, fs::path(name).parent_path());
    }
    own_ = inputs_;
    linked_.clear();
    std::string lines;
    for (const std::string& name : own_) lines += name + "\n";
    fs::resize_file(path_ / ledger_name, 0);
    append_to_ledger(lines);
}

void ResultsFolder::erase(const fs::path& path) {
    if (!fs::exists(path / ledger_name)) return;
    ResultsFolder(path, Mode::force, {}, {}).open(false);
    fs::remove(path / ledger_name);
    std::error_code not_empty;
    fs::remove(path, not_empty);
}

void ResultsFolder::erase_runs() {
    if (runs_.empty()) return;
    for (const std::string& run : std::exchange(runs_, {})) {
        const fs::path folder = (path_ / run).parent_path();
        if (run != runs_mark && !fs::is_symlink(folder)) erase(folder);
    }
    remove_empty_folders(path_, "runs");
}

double ResultsFolder::bytes() const {
    std::vector<std::string> names = names_in(path_, "checkpoint", std::regex(R"(state-.*\.h5)"));
    names.insert(names.end(), own_.begin(), own_.end());
    double sum = 0;
    for (const std::string& name : names) {
        std::error_code absent;
        if (const std::uintmax_t size = fs::file_size(path_ / name, absent); !absent) sum += static_cast<double>(size);
    }
    return sum;
}

void ResultsFolder::claim_runs(const std::vector<std::string>& names) {
    std::string lines;
    if (runs_.insert(runs_mark).second) {
        for (const std::string& run : runs_) lines += run + "\n";
    }
    for (const std::string& name : names) {
        if (runs_.insert(name + '/').second) lines += name + "/\n";
    }
    append_to_ledger(lines);
}

void ResultsFolder::claim(const std::vector<std::string>& names) {
    std::vector<std::string> added;
    for (const std::string& name : names) {
        fs::create_directories((path_ / name).parent_path());
        if (own_.contains(name) || linked_.contains(name)) continue;
        if (fs::exists(path_ / name))
            throw SystemError("{} is in the way, and Vivace did not write it.", (path_ / name).string());
        added.push_back(name);
        for (const std::string& next : successors_of(name)) {
            if (!own_.contains(next) && !fs::exists(path_ / next)) added.push_back(next);
        }
    }
    std::string lines;
    for (const std::string& name : added) lines += name + "\n";
    append_to_ledger(lines);
    own_.insert(added.begin(), added.end());
    own_.insert(names.begin(), names.end());
}

void ResultsFolder::append_to_ledger(const std::string& lines) {
    if (lines.empty()) return;
    const std::uintmax_t length = fs::file_size(path_ / ledger_name);
    errno = ENOSPC;  // which is what a short write means
    if (::write(ledger_, lines.data(), lines.size()) != std::ssize(lines) ||
        (list_durability_ == Durability::on_disk && fdatasync(ledger_) != 0)) {
        const std::string reason = std::strerror(errno);
        fs::resize_file(path_ / ledger_name, length);  // half a name would spoil the next one
        throw SystemError("cannot write to {}: {}.", path_.string(), reason);
    }
}

void ResultsFolder::publish(const std::string& name, const Writer& write, Durability durability) {
    claim({name});
    vivace::publish(path_ / name, write, durability);
    if (durability == Durability::in_cache) cached_.insert(path_ / name);
}

void ResultsFolder::publish_later(const std::string& name, Writer write) {
    await();
    claim({name});
    if (durability_ == Durability::in_cache) cached_.insert(path_ / name);
    writing_ = std::async(std::launch::async, vivace::publish, path_ / name, std::move(write), durability_);
}

void ResultsFolder::await() {
    if (writing_.valid()) writing_.get();
}

void ResultsFolder::force_to_disk() {
    await();
    cached_.insert(path_ / ledger_name);
    vivace::force_to_disk(cached_);
    cached_.clear();
}

void ResultsFolder::write(const std::string& name, std::string_view bytes) {
    publish(name, [&](const fs::path& file) { write_file(file, bytes); });
}

void ResultsFolder::write(const std::string& name, const std::function<void(std::ostream&)>& print) {
    publish(name, [&](const fs::path& file) {
        std::ofstream text(file, std::ios::binary);
        print(text);
        text.close();
        if (!text) throw SystemError("cannot write {}: {}.", (path_ / name).string(), std::strerror(errno));
    });
}

void ResultsFolder::remove(const std::string& name) {
    if (!own_.contains(name) || is_input(name)) return;
    cached_.erase(path_ / name);
    fs::remove(path_ / name);
    fs::remove(partial_name(path_ / name));
}

std::string run_folder(std::size_t run, const std::string& case_name) {
    return fmt::format("runs/{:04}{}{}", run, case_name.empty() ? "" : "-", case_name);
}

}  // namespace vivace
