#include "vivace/engine/results_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "vivace/core/error.hpp"
#include "vivace/engine/checkpoint.hpp"
#include "vivace/io/files.hpp"

namespace vivace {
namespace {

namespace fs = std::filesystem;

constexpr const char* ledger_name = "vivace.files";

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
    if (is_ours) {
        std::istringstream names(read_file(path_ / ledger_name));
        for (std::string name; std::getline(names, name);) {
            if (is_inside(fs::absolute(path_), fs::absolute(path_) / name)) own_.insert(name);
        }
    }
    std::vector<std::string> planned{"case.toml",  "summary.json",  "report.html",  "report.json",
                                     "series.csv", "fields.vtkhdf", "progress.json"};
    planned.insert(planned.end(), files.begin(), files.end());
    if (!is_ours) planned.insert(planned.end(), {"frames", "checkpoint"});
    for (const std::string& name : planned) {
        if (!fs::exists(path_ / name) || own_.contains(name)) continue;
        throw InputError("{} is in the way, and Vivace did not write it. Move it, or choose another folder with --out.",
                         (path_ / name).string());
    }
    if (!is_ours) return;

    for (const fs::path& input : inputs) {
        const std::string name = fs::weakly_canonical(input).lexically_relative(fs::weakly_canonical(path_));
        if (name == "." || own_.contains(name) || (holds_study() && name.starts_with("runs/"))) {
            throw InputError("the case reads {}, which this run would replace. Choose another folder with --out.",
                             input.string());
        }
    }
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
    } catch (...) {
        close(ledger_);
        throw;
    }
}

ResultsFolder::~ResultsFolder() {
    if (ledger_ >= 0) close(ledger_);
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
    if (keep_results) return;
    if (holds_study()) erase_runs();
    remove_checkpoint(path_ / "checkpoint");  // first, so that a kill cannot leave one without its frames
    remove("summary.json");  // next, so that a kill leaves a folder in which a run can resume from nothing
    std::error_code not_empty;
    fs::remove(path_ / "checkpoint", not_empty);
    for (const std::string& name : own_) {
        remove(name);
        if (fs::path(name).has_parent_path()) fs::remove(path_ / fs::path(name).parent_path(), not_empty);
    }
    own_.clear();
    fs::resize_file(path_ / ledger_name, 0);
}

void ResultsFolder::erase(const fs::path& path) {
    if (!fs::exists(path / ledger_name)) return;
    ResultsFolder(path, Mode::force, {}, {}).open(false);
    fs::remove(path / ledger_name);
    std::error_code not_empty;
    fs::remove(path, not_empty);
}

void ResultsFolder::erase_runs() {
    remove(study_mark);  // first, so that a kill cannot leave half of them to resume from
    std::error_code none;
    for (const fs::path& run : std::vector<fs::path>(fs::directory_iterator(path_ / "runs", none), {})) {
        if (!fs::is_symlink(run)) erase(run);
    }
    if (!fs::is_symlink(path_ / "runs")) fs::remove(path_ / "runs", none);
}

void ResultsFolder::claim(const std::vector<std::string>& names) {
    std::string lines;
    for (const std::string& name : names) {
        fs::create_directories((path_ / name).parent_path());
        if (own_.contains(name)) continue;
        if (fs::exists(path_ / name))
            throw SystemError("{} is in the way, and Vivace did not write it.", (path_ / name).string());
        lines += name + "\n";
    }
    if (lines.empty()) return;
    const std::uintmax_t length = fs::file_size(path_ / ledger_name);
    errno = ENOSPC;  // which is what a short write means
    if (::write(ledger_, lines.data(), lines.size()) != std::ssize(lines) || fdatasync(ledger_) != 0) {
        const std::string reason = std::strerror(errno);
        fs::resize_file(path_ / ledger_name, length);  // half a name would spoil the next one
        throw SystemError("cannot write to {}: {}.", path_.string(), reason);
    }
    own_.insert(names.begin(), names.end());
}

void ResultsFolder::publish(const std::string& name, const std::function<void(const fs::path&)>& write) {
    claim({name});
    vivace::publish(path_ / name, write);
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
    if (!own_.contains(name)) return;
    fs::remove(path_ / name);
    fs::remove(partial_name(path_ / name));
}

}  // namespace vivace
