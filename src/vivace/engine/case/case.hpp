#pragma once

#include "vivace/core/read_keys.hpp"
#include "vivace/engine/case/changes.hpp"
#include "vivace/engine/context/context.hpp"
#include "vivace/engine/output/result_units.hpp"

namespace vivace {

class Job;

enum class Accuracy { fast, reference };

/// The [output] table of any case. A model may derive from it to add keys.
struct Output {
    double checkpoint_every = 900;
    void declare(Keys& keys);
};

/// The [output] table of a simulation.
struct TimedOutput : Output {
    TimedOutput(std::string unit, std::vector<std::string> offered, std::vector<std::string> chosen)
        : time_unit(std::move(unit)), available(std::move(offered)), fields(std::move(chosen)) {}

    std::string time_unit;
    std::vector<std::string> available;
    std::vector<std::string> fields;
    std::optional<double> every, frames_every;
    bool every_is_given = false;
    /// How the default frames fall short of one whole frame for each row, if they do.
    std::string thinning = {};

    void declare(Keys& keys);
    /// For a model that declares `fields` itself.
    void declare_frames(Keys& keys);
    /// Fills in `every`: a round number, and at least `shortest`, that gives about 50 rows up to `end`.
    void settle(double end, double shortest = 0);

    /// What a run's frames take at most before compression, unless the case asks for more.
    static constexpr double frame_budget = 1e9;
    /// Fills in `frames_every`, if frames of this size need it to stay within that. Returns what all of them take.
    double fit_frames(double bytes_each, double end);
};

/// What a case will take, known before any of it is spent.
struct Plan {
    std::vector<std::pair<std::string, std::string>> sizes;  ///< for people: {"unknowns", "161280"}
    MemoryNeed memory;
    double disk = 0;  ///< about the most bytes that its folder holds, with the compression that is usual for the model
    std::vector<std::string> files;             ///< that the model writes, beyond the engine's own
    std::vector<std::filesystem::path> inputs;  ///< that it read, beyond those that keys name
};

/// The parameters of one task of one model, and the way from them to a job.
class Case {
public:
    virtual ~Case() = default;

    Accuracy accuracy = Accuracy::fast;
    std::int64_t seed = 1;
    std::optional<std::filesystem::path> start_from;
    std::vector<Change> changes;

    virtual void declare(Keys& keys) = 0;
    virtual void check(Problems& /*problems*/) {}
    virtual const Output& output_keys() const = 0;

    /// Of the series, the results and the tables. It is asked after prepare().
    virtual ResultUnits units() const { return {}; }

    /// Whether `--device auto` should take a GPU that is there.
    virtual bool gains_from_gpu() const { return true; }

    /// Keys outside [output] that change no result, and so may differ when a run resumes.
    virtual std::vector<std::string> free_keys() const { return {}; }

    /// Edits the resolved case that an earlier release stored, before a resume takes values from it. This is for a
    /// new key whose default would not fit the stored state.
    virtual void migrate_stored(Json& /*stored*/) const {}

    /// Reads the input files, and finds whatever else can be wrong without heavy work. It may fill in defaults.
    /// `problems` gives messages the case's file and line.
    virtual Plan prepare(const Context& context, Problems& problems) = 0;

    /// Notes why a run of this case could not go on from one of its changed forms to the next. All three are prepared.
    virtual void check_change(const Case& /*before*/, const Case& /*after*/, double /*at*/,
                              Problems& /*problems*/) const {}

    /// Sets up, after prepare(). The job may refer to this case.
    virtual std::unique_ptr<Job> start(const Context& context) = 0;

    /// Called before prepare() on a case that changes, or a copy, have made of the prepared `original`. Its job will be
    /// given that run's state. It may throw InputError.
    virtual void follow(const Case& /*original*/) {}

protected:
    /// For the declare() of a simulation that can begin from another run's state.
    void declare_start_from(Keys& keys);
    /// The same for one that has changeable keys.
    void declare_changes(Keys& keys, const TimedOutput& output) {
        vivace::declare_changes(keys, changes, output.time_unit);
    }
};

}  // namespace vivace
