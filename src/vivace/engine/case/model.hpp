#pragma once

#include <any>

#include "vivace/engine/case/case.hpp"

namespace vivace {

class Stateful;

/// All that the rest of Vivace knows of a model.
struct Model {
    struct TaskKind {
        std::string name;
        std::string summary;
        std::unique_ptr<Case> (*make)();
        /// Of its results: one higher in each release in which the same case gives others. It is stored with them, so
        /// that no resume mixes two solvers' results unawares.
        int revision = 0;
    };
    /// Turns another program's project into a case. `wishes` are the keys that the user will set on top of it.
    struct Importer {
        std::string extension;  ///< in lower case, such as ".xml"; "" takes the files that no other does
        Json (*read)(const std::filesystem::path& file, const Json& wishes, Log& log);
    };
    /// Keys that are not the model's own to read, since they name other models' results. catalog/ supplies these.
    struct HandOffs {
        void (*declare)(Keys& keys, std::any& store);
        void (*take)(Document& document);  ///< adds the keys that follow from those results
    };

    std::string name;
    std::string summary;
    std::vector<TaskKind> tasks;  ///< the first is the default
    std::vector<Importer> importers = {};
    std::optional<HandOffs> hand_offs = std::nullopt;
};

template <class Parameters> std::unique_ptr<Case> make_case() { return std::make_unique<Parameters>(); }

/// A case of a known model, read into its typed parameters.
class LoadedCase {
public:
    /// Throws InputError, naming every key that is wrong.
    LoadedCase(const Model& model, Document document);

    const std::string& model() const { return model_; }
    const std::string& task() const { return task_; }
    int revision() const { return revision_; }
    const Document& document() const { return document_; }
    Case& parameters() const { return *parameters_; }

    /// The files that its keys name.
    const std::vector<std::filesystem::path>& inputs() const { return inputs_; }

    /// What reading the case again over a stored one has found.
    struct Kept {
        std::vector<std::string> differing;  ///< keys whose stored value is not what the case alone would give
        std::vector<std::string> retired;    ///< stored keys that no longer exist
    };

    /// Gives the keys that the case leaves out the values of a resolved case. Call it before prepare().
    /// If the two do not fit together, this one stays as it is.
    Kept keep_stored(const Document& stored);

    /// As Device::open(), but "auto" takes a GPU only if the task gains from one.
    Device open_device(const std::string& name, int threads, int rank_on_host = 0) const {
        return Device::open(name == "auto" && !parameters_->gains_from_gpu() ? "cpu" : name, threads, rank_on_host);
    }

    /// Reads the inputs, and checks that the case fits in memory. The plan lists every input.
    Plan prepare(const Context& context);

    /// The case that holds after these changes, with all other keys as they are resolved now. Call it after prepare().
    /// Throws InputError.
    LoadedCase changed(std::span<const Change> changes);

    /// Throws InputError unless a run of this case can go on, from that time, under `after`, where it was under
    /// `before`.
    void check_change(const LoadedCase& before, const LoadedCase& after, double at) const;

    /// "cardiac tissue", as a checkpoint names it.
    std::string full_task() const { return model_ + " " + task_; }

    /// Throws InputError if `start_from` names a run of another task, or one that has not finished.
    void check_start_from() const;

    /// Gives a job that has just started the state of the run in `start_from`, if the case names one. Collective.
    void take_start_from(Stateful& job, const Communicator& ranks) const;

    /// With every default filled in; complete after prepare().
    Json resolved();

private:
    LoadedCase(const LoadedCase& original, Document document);
    Slot top_level();
    void check_changes(const Context& context);

    std::string model_, task_;
    int revision_ = 0;
    Document document_;
    std::unique_ptr<Case> (*make_)() = nullptr;
    std::unique_ptr<Case> parameters_;
    std::vector<std::filesystem::path> inputs_;
    std::function<void(Keys&)> declare_hand_offs_;
};

/// JSON Schema for the cases of a model.
Json schema_of(const Model& model);

/// The Markdown page that lists a model's keys.
std::string reference_of(const Model& model);

}  // namespace vivace
