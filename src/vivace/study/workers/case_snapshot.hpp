#pragma once

#include <nlohmann/json.hpp>
#include <set>

#include "vivace/core/setting.hpp"
#include "vivace/engine/case/model.hpp"
#include "vivace/engine/output/kept_inputs.hpp"

namespace vivace {

/// A study's case as it was when the study began: its text, copies of its inputs, and its defaults. The study and its
/// runs load every variant from this, so neither an edit nor a later release changes a study halfway.
class CaseSnapshot {
public:
    struct Source {
        std::filesystem::path file;
        std::string name;   ///< among several cases
        std::string study;  ///< which messages blame for its settings
    };

    explicit CaseSnapshot(const Source& source);
    /// From what text() gave.
    static CaseSnapshot from_text(const std::string& text);
    std::string text() const;

    const std::filesystem::path& file() const { return source_.file; }
    /// Of the file in which a study's folder keeps it.
    std::string saved_name() const;

    /// Throws InputError for a variant that is wrong, and SystemError if a results folder that it reads has changed.
    LoadedCase load(Settings settings) const;

    /// Notes a variant's values and inputs. Returns whether it may read files that only prepare() can name.
    bool add_variant(LoadedCase& loaded);
    /// Notes those files. Throws InputError as `vivace check` would.
    void check(LoadedCase& loaded);
    std::vector<std::filesystem::path> inputs() const;

    /// Takes over the defaults of the study that is in the folder. Returns false if that had other inputs.
    bool resume(const std::filesystem::path& folder);
    /// From now on, inputs are read from their copies in the folder.
    void freeze(const std::filesystem::path& folder, const KeptInputs& kept);

private:
    CaseSnapshot(Source source, std::string toml);
    bool add_input(const std::filesystem::path& input);
    void require_unchanged(const std::filesystem::path& input) const;

    Source source_;
    std::string toml_;
    Document document_;
    /// By input. A results folder has its state's hash, and is watched rather than copied.
    std::map<std::filesystem::path, std::string> checksums_;
    KeptInputs copies_;
    std::set<std::filesystem::path> extensions_;  ///< of the inputs so far
    bool reads_unnamed_files_ = false;
    bool is_frozen_ = false;
    bool blames_study_ = false;    ///< for all settings, once those that were typed have been checked
    Json first_;                   ///< the resolved values of the first variant
    Json shared_;                  ///< the resolved values that all variants have in common
    bool defaults_moved_ = false;  ///< whether those are an earlier release's, and not today's
};

}  // namespace vivace
