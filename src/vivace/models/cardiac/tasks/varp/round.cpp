#include "vivace/models/cardiac/tasks/varp/round.hpp"

#include "vivace/comm/collectives.hpp"

namespace vivace::cardiac {

PacingRound::PacingRound(const VarpSetup& setup, bool is_first, const Context& context)
    : setup_(setup),
      ranks_(context.ranks),
      is_first_(is_first),
      diffusion_(setup.substrate.diffusion(context.alone())),
      rest_(diffusion_, setup.problem(diffusion_.rows(), context.alone()), context.alone()),
      observers_(setup.substrate.observers(diffusion_.rows(), context.alone())) {
    scans_.reserve(setup.sites.size());
    for (std::size_t site = 0; site < setup.sites.size(); ++site) {
        const IntervalScan& scan =
            scans_.emplace_back(setup, site, rest_, observers_, setup.keys.together(context.device));
        if (is_first && holds(site)) scan.try_first_pulse();
    }
}

Job::Progress PacingRound::progress() const {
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
            fmt::format("{} of {} sites, {} trials", finished, scans_.size(), trials), 0};
}

bool PacingRound::finished() const {
    return std::ranges::all_of(scans_, [](const IntervalScan& scan) { return scan.record.finished; });
}

std::int64_t PacingRound::work() {
    Json news = Json::array();
    std::int64_t steps = 0;
    fail_together(ranks_, [&] {
        const Stopwatch watch;
        for (std::size_t site = 0; site < scans_.size() && watch.seconds() < 1; ++site) {
            IntervalScan& scan = scans_[site];
            if (!holds(site) || scan.record.finished) continue;
            try {
                do steps += scan.advance();
                while (!scan.record.finished && watch.seconds() < 1);
            } catch (const LostCapture&) {
                if (is_first_) throw;
                scan.finish();
            }
            if (ranks_.size() > 1) news.push_back({site, to_json(scan.record)});
        }
    });
    std::string own;
    Json::to_cbor(news, own);
    for (const std::string& message : all_gather_text(ranks_, own)) {
        for (const Json& item : Json::from_cbor(message))
            scans_[item[0].get<std::size_t>()].record = record_from(item[1]);
    }
    return all_sum(ranks_, steps);
}

void PacingRound::list(Archive& archive) {
    for (std::size_t site = 0; site < scans_.size(); ++site) {
        Json record = to_json(scans_[site].record);
        archive.value(fmt::format("site_{}", site), record);
        if (archive.restoring()) scans_[site].record = record_from(record);
        scans_[site].list(archive, holds(site));
    }
}

std::vector<SiteFindings> PacingRound::findings() const {
    std::vector<SiteFindings> sites;
    for (const IntervalScan& scan : scans_)
        sites.push_back({scan.record, join_on_root(ranks_, holds(sites.size()) ? scan.circuit : std::vector<float>())});
    return sites;
}

}  // namespace vivace::cardiac
