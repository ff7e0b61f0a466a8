#include "vivace/models/cardiac/tasks/varp/study.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/models/cardiac/tasks/varp/verdict.hpp"

namespace vivace::cardiac {

PacingStudy::PacingStudy(const VarpSetup& setup, const Context& context) : setup_(setup), ranks_(context.ranks) {
    fail_together(ranks_, [&] {
        const Context alone = context.alone();
        const DiffusionOperator diffusion = setup.substrate.diffusion(alone);
        safeguards_ = diffusion.safeguards;
        const Branch& rest = rest_.emplace(diffusion, setup.problem(diffusion.rows(), alone), alone);
        const Observers& observers = observers_.emplace(setup.substrate.observers(diffusion.rows(), alone));
        scans_.reserve(setup.sites.size());
        for (std::size_t site = 0; site < setup.sites.size(); ++site) {
            const IntervalScan& scan =
                scans_.emplace_back(setup, site, rest, observers, setup.keys.together(context.device));
            if (holds(site)) scan.try_first_pulse();
        }
    });
}

Job::Progress PacingStudy::progress() const {
    // A site's length is not known until it ends, so one under way counts by its train and its trials so far.
    const Protocol& protocol = setup_.keys.protocol;
    const double train = protocol.train.beats * protocol.train.period;
    const double trial = protocol.train.period;
    const double whole =
        train + trial * protocol.premature.beats * static_cast<double>(protocol.premature.intervals().size());
    double sites = 0;
    std::size_t finished = 0;
    std::size_t trials = 0;
    for (const IntervalScan& scan : scans_) {
        const ScanRecord& record = scan.record;
        const double done = std::min(static_cast<double>(record.trunk.step) * setup_.keys.time.step, train) +
                            trial * static_cast<double>(record.trials.size());
        sites += record.finished ? 1 : std::min(done / whole, 0.99);
        finished += record.finished ? 1 : 0;
        trials += record.trials.size();
    }
    return {sites / static_cast<double>(scans_.size()),
            fmt::format("{} of {} sites, {} trials", finished, scans_.size(), trials), steps_};
}

bool PacingStudy::finished() const {
    return std::ranges::all_of(scans_, [](const IntervalScan& scan) { return scan.record.finished; });
}

void PacingStudy::work() {
    Json news = Json::array();
    std::int64_t steps = 0;
    fail_together(ranks_, [&] {
        const Stopwatch watch;
        for (std::size_t site = 0; site < scans_.size() && watch.seconds() < 1; ++site) {
            IntervalScan& scan = scans_[site];
            if (!holds(site) || scan.record.finished) continue;
            do steps += scan.advance();
            while (!scan.record.finished && watch.seconds() < 1);
            if (ranks_.size() > 1) news.push_back({site, to_json(scan.record)});
        }
    });
    steps_ += all_sum(ranks_, steps);
    std::string own;
    Json::to_cbor(news, own);
    for (const std::string& message : all_gather_text(ranks_, own)) {
        for (const Json& item : Json::from_cbor(message))
            scans_[item[0].get<std::size_t>()].record = record_from(item[1]);
    }
}

void PacingStudy::state(Archive& archive) {
    Json steps = steps_;  // which depend on how the branches were grouped
    archive.note("steps", steps);
    steps.get_to(steps_);
    for (std::size_t site = 0; site < scans_.size(); ++site) {
        Json record = to_json(scans_[site].record);
        archive.value(fmt::format("site_{}", site), record);
        if (archive.restoring()) scans_[site].record = record_from(record);
        scans_[site].list(archive, holds(site));
    }
}

void PacingStudy::conclude(Outcome& outcome, const Destination& destination) {
    for (std::size_t site = 0; site < scans_.size(); ++site) {
        std::vector<float> circuit = join_on_root(ranks_, holds(site) ? scans_[site].circuit : std::vector<float>());
        if (ranks_.is_root()) scans_[site].circuit = std::move(circuit);
    }
    on_root(ranks_,
            [&] { give_verdict(setup_, scans_, observers_.value().ecg, safeguards_, outcome, destination.folder); });
}

}  // namespace vivace::cardiac
