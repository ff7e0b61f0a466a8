#pragma once

#include <filesystem>
#include <functional>
#include <future>
#include <iosfwd>
#include <set>
#include <string>
#include <vector>

#include "vivace/io/files.hpp"

namespace vivace {

/// The folder that a run writes to, held by the root rank alone. One file in it, `vivace.files`, is both its lock
/// and the list of what Vivace put there, so that nothing else is ever replaced or removed.
class ResultsFolder {
public:
    enum class Mode { fresh, resume, force };

    /// Checks that a run may write these files here, and locks the folder if it holds one. Changes nothing.
    /// `inputs` are the files that the run reads, its case among them. None of them is ever removed.
    ResultsFolder(std::filesystem::path path, Mode mode, const std::vector<std::string>& files,
                  const std::vector<std::filesystem::path>& inputs);
    ResultsFolder(const ResultsFolder&) = delete;
    ResultsFolder& operator=(const ResultsFolder&) = delete;
    ~ResultsFolder();

    /// A study marks its folder with this file, and keeps a results folder for each of its runs in runs/.
    static constexpr const char* study_mark = "study.id";
    bool holds_study() const { return own_.contains(study_mark); }

    /// Makes the folder ready for writing, and removes its summary and report, which tell of a state that is over.
    /// Unless the run goes on from a checkpoint, all earlier results are removed.
    void open(bool keep_results);

    const std::filesystem::path& path() const { return path_; }

    /// Of the files to come, and of their entries in the list. What is only in the cache waits for force_to_disk().
    void set_durability(Durability files, Durability list) { durability_ = files, list_durability_ = list; }
    /// Waits for all that has been written to be on the disk.
    void force_to_disk();

    using Writer = std::function<void(const std::filesystem::path&)>;
    /// Files appear by rename. A name may have a folder in it.
    void publish(const std::string& name, const Writer& write) { publish(name, write, durability_); }
    void publish(const std::string& name, const Writer& write, Durability durability);
    /// The same on a thread of its own, once the last such file is written. `write` must own all that it reads.
    void publish_later(const std::string& name, Writer write);
    /// Waits for that file, and throws what writing it has thrown.
    void await();
    void write(const std::string& name, std::string_view bytes);
    void write(const std::string& name, const std::function<void(std::ostream&)>& print);
    void remove(const std::string& name);
    /// For a file that is removed before the run ends, and that no resume needs.
    void spare_the_disk(const std::string& name) { cached_.erase(path_ / name); }

    /// Lists files that are about to be written, perhaps by other ranks, and makes their folders. The list goes to the
    /// disk at once, so for a file of a numbered series some that will follow are listed with it.
    void claim(const std::vector<std::string>& names);
    const std::set<std::string>& files() const { return own_; }
    /// What those files and the checkpoint take.
    double bytes() const;

    /// Lists the folders, such as "runs/0007", in which a study is about to have its runs done.
    void claim_runs(const std::vector<std::string>& names);

    /// Whether the run reads this file of the folder.
    bool is_input(const std::string& name) const { return inputs_.contains(name); }

    /// Removes a folder's results, and then the folder unless something else is in it.
    static void erase(const std::filesystem::path& path);

private:
    void read_ledger();
    void append_to_ledger(const std::string& lines);
    void note_input(const std::filesystem::path& input);
    void require_own_frames() const;
    void require_own_runs() const;
    void erase_runs();
    void lock();

    std::filesystem::path path_;
    std::set<std::string> own_;
    std::set<std::string> linked_;  ///< listed frames that lie behind a link, and so are never removed
    std::set<std::string> runs_;    ///< of a study, each with a closing slash
    std::set<std::string> inputs_;
    int ledger_ = -1;
    Durability durability_ = Durability::on_disk, list_durability_ = Durability::on_disk;
    std::set<std::filesystem::path> cached_;
    std::future<void> writing_;
};

/// Where a study keeps a run: "runs/0007", or "runs/0007-heart" for one of several cases.
std::string run_folder(std::size_t run, const std::string& case_name = "");

}  // namespace vivace
