#pragma once

#include <nlohmann/json.hpp>

#include "vivace/engine/state/archive.hpp"
#include "vivace/models/cardiac/observe/ecg.hpp"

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

/// What pacing at one site has shown.
struct SiteFindings {
    ScanRecord record;
    /// Of the first trial that induced: when each unknown was activated in the last cycle, or NaN.
    std::vector<float> circuit;

    /// In a table that only the rank that `holds` it has rows of; `ids` are those of the unknowns.
    void list_circuit(Archive& archive, const std::string& table, std::span<const std::int32_t> ids, bool holds);
};

Json to_json(const ScanRecord& record);
ScanRecord record_from(const Json& json);

}  // namespace vivace::cardiac
