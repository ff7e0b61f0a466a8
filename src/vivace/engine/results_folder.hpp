#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <set>
#include <string>
#include <vector>

namespace vivace {

/// The folder that a run writes to, held by the root rank alone. One file in it, `vivace.files`, is both its lock
/// and the list of what Vivace put there, so that nothing else is ever replaced or removed.
class ResultsFolder {
public:
    enum class Mode { fresh, resume, force };

    /// Checks that a run may write these files here, and locks the folder if it holds one. Changes nothing.
    /// `inputs` are the files that the run reads.
    ResultsFolder(std::filesystem::path path, Mode mode, const std::vector<std::string>& files,
                  const std::vector<std::filesystem::path>& inputs);
    ResultsFolder(const ResultsFolder&) = delete;
    ResultsFolder& operator=(const ResultsFolder&) = delete;
    ~ResultsFolder();

    /// A study marks its folder with this file, and keeps a results folder for each of its runs in runs/.
    static constexpr const char* study_mark = "study.id";
    bool holds_study() const { return own_.contains(study_mark); }

    /// Makes the folder ready for writing. Unless the run goes on from a checkpoint, earlier results are removed.
    void open(bool keep_results);

    const std::filesystem::path& path() const { return path_; }

    /// Files appear by rename. A name may have a folder in it.
    void publish(const std::string& name, const std::function<void(const std::filesystem::path&)>& write);
    void write(const std::string& name, std::string_view bytes);
    void write(const std::string& name, const std::function<void(std::ostream&)>& print);
    void remove(const std::string& name);

    /// Lists files that are about to be written, perhaps by other ranks, and makes their folders.
    void claim(const std::vector<std::string>& names);
    const std::set<std::string>& files() const { return own_; }

    /// Removes a folder's results, and then the folder unless something else is in it.
    static void erase(const std::filesystem::path& path);

private:
    void erase_runs();
    void lock();

    std::filesystem::path path_;
    std::set<std::string> own_;
    int ledger_ = -1;
};

}  // namespace vivace
