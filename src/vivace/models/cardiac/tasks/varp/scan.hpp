#pragma once

#include <nlohmann/json.hpp>

#include "vivace/models/cardiac/tasks/varp/case.hpp"

namespace vivace::cardiac {

enum class Verdict { no_capture, captured, induced };
NLOHMANN_JSON_SERIALIZE_ENUM(Verdict, {{Verdict::no_capture, "no_capture"},
                                       {Verdict::captured, "captured"},
                                       {Verdict::induced, "induced"}})

/// One premature beat, and what came of it.
struct Trial {
    std::vector<double> intervals;  ///< of S2, S3 and so on, up to this beat
    Verdict verdict = Verdict::no_capture;
    bool outlasted_watch = false;  ///< still active, but with too few activations to count as induced
    double cycle_length = 0;       ///< this and the next only if induced
    std::int32_t exit = -1;        ///< the unknown that was first to be activated twice
};

/// All that there is to a site's scan beside the cells. Every rank has every site's.
struct ScanRecord {
    /// A tissue on its way.
    struct Branch {
        double interval = 0;
        std::int64_t step = 0;
        Ecg::Recording ecg;
    };
    bool begun = false, finished = false;
    std::vector<Trial> trials;
    std::vector<double> chosen;  ///< the intervals of the premature beats that the trunk has had
    std::size_t launched = 0;    ///< of the present beat's intervals
    Branch trunk;
    std::vector<Branch> branches;            ///< the longest interval first
    std::vector<double> waiting;             ///< intervals that will leave that first branch when their time comes
    Ecg::Recording first_ecg, inducing_ecg;  ///< of the first trial, and of the first that induced

    /// The first that induced, if any.
    const Trial* inducing() const;
};

Json to_json(const ScanRecord& record);
ScanRecord record_from(const Json& json);

/// The protocol at one site. A trunk gets the S1 train, and is kept at the shortest interval after it. Groups of
/// branches start from there, each getting one premature beat and ending when its tissue is at rest. The trunk then
/// takes the shortest of these beats that captured, and the next premature beat is tried in the same way.
class IntervalScan {
public:
    /// `rest` is the tissue before any pulse, with a silent stimulus for each site.
    IntervalScan(const VarpCase& keys, std::size_t site, const Monodomain& rest, int together);

    /// Throws InputError unless one pulse starts a wave.
    void try_first_pulse() const;

    /// Moves on by a few milliseconds. Returns the steps taken, over all branches.
    std::int64_t advance();

    /// The cells, in tables that only the rank that `holds` the site has rows of. When restoring, `record` must be
    /// in place.
    void list(Archive& archive, bool holds);

    ScanRecord record;
    /// Of the first trial that induced: when each unknown was activated in the last cycle, or NaN.
    std::vector<float> circuit;

private:
    std::int64_t step_of(double time) const { return step_at(time, keys_.time.step); }
    double last_pulse() const;
    int beats_since_count() const { return record.chosen.empty() ? keys_.protocol.train.beats : 1; }
    std::unique_ptr<Monodomain> pulsed(const Monodomain& from, double start, int beats) const;
    std::int32_t far_activations(const Monodomain& tissue) const;
    double next_pause(std::int64_t step, double event) const;
    void note_progress(Monodomain& tissue, ScanRecord::Branch& branch) const;

    std::int64_t advance_trunk();
    void launch_group();
    std::int64_t advance_branches();
    void judge(std::size_t branch, bool at_rest);
    void close_group();

    const VarpCase& keys_;
    std::size_t site_;
    const Monodomain& rest_;
    int together_;
    std::vector<double> intervals_;
    std::unique_ptr<Monodomain> trunk_;
    std::vector<std::unique_ptr<Monodomain>> branches_;
};

}  // namespace vivace::cardiac
