#include "vivace/models/cardiac/tasks/varp/study.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/models/cardiac/tasks/varp/verdict.hpp"

namespace vivace::cardiac {

PacingStudy::PacingStudy(const VarpSetup& setup, const Context& context) : setup_(setup), context_(context) {
    fail_together(context.ranks, [&] { round_ = std::make_unique<PacingRound>(setup, true, context); });
    safeguards_ = round_->safeguards();
}

Job::Progress PacingStudy::progress() const {
    Progress progress = round_->progress();
    progress.steps = steps_;
    if (!setup_.keys.ablation || finished()) return progress;
    // There may always be one more round.
    progress.fraction = 1 - std::ldexp(1 - progress.fraction / 2, -static_cast<int>(past_.size()));
    progress.position.insert(0, fmt::format("round {}, ", past_.size() + 1));
    return progress;
}

bool PacingStudy::wants_lesions() const {
    const std::optional<AblationKeys>& ablation = setup_.keys.ablation;
    return ablation && std::ssize(past_) < ablation->rounds && (past_.empty() || !past_.back().lesions.empty()) &&
           std::ranges::any_of(round_->scans(), [](const IntervalScan& scan) { return scan.record.inducing(); });
}

bool PacingStudy::finished() const { return round_->finished() && !wants_lesions(); }

void PacingStudy::work() {
    if (round_->finished()) return ablate();
    steps_ += round_->work();
}

void PacingStudy::ablate() {
    std::vector<SiteFindings> sites = round_->findings();
    std::string planned;
    on_root(context_.ranks, [&] {
        const Log::Stage stage(context_.log, "finding the isthmuses");
        Json::to_cbor(Json(plan_lesions(round_->tissue(), sites, setup_.keys.ablation.value())), planned);
    });
    past_.push_back({renumbered(std::move(sites)), Json::from_cbor(all_gather_text(context_.ranks, planned)[0])});
    if (!past_.back().lesions.empty()) fail_together(context_.ranks, [&] { begin_round_after_lesions(); });
}

void PacingStudy::begin_round_after_lesions() {
    std::vector<std::int32_t> elements;
    for (const RoundFindings& round : past_) {
        for (const Lesion& lesion : round.lesions)
            elements.insert(elements.end(), lesion.elements.begin(), lesion.elements.end());
    }
    if (elements.empty()) return;
    VarpSetup next = setup_.ablated(elements, context_.alone());
    round_.reset();  // first, since a device may hold only one
    round_ = std::make_unique<PacingRound>(ablated_.emplace(std::move(next)), false, context_);
}

std::vector<SiteFindings> PacingStudy::renumbered(std::vector<SiteFindings> sites) const {
    if (!ablated_) return sites;
    const std::vector<std::int32_t> numbers = ablated_->tissue().numbers_in(setup_.tissue());
    for (SiteFindings& site : sites) {
        for (Trial& trial : site.record.trials) trial.exit = trial.exit < 0 ? -1 : numbers[trial.exit];
        if (site.circuit.empty()) continue;
        const std::vector<float> own = std::exchange(site.circuit, std::vector(setup_.tissue().unknowns(), NAN));
        for (std::size_t unknown = 0; unknown < own.size(); ++unknown) site.circuit[numbers[unknown]] = own[unknown];
    }
    return sites;
}

void PacingStudy::state(Archive& archive) {
    Json steps = steps_;  // which depend on how the branches were grouped
    archive.note("steps", steps);
    steps.get_to(steps_);
    if (setup_.keys.ablation) list_past_rounds(archive);
    round_->list(archive);
}

void PacingStudy::list_past_rounds(Archive& archive) {
    Json rounds = Json::array();
    for (const RoundFindings& round : past_) {
        rounds.push_back({{"sites", Json::array()}, {"lesions", round.lesions}});
        for (const SiteFindings& site : round.sites) rounds.back()["sites"].push_back(to_json(site.record));
    }
    archive.value("rounds", rounds);
    if (archive.restoring()) {
        past_.clear();
        for (const Json& round : rounds) {
            past_.push_back({{}, round.at("lesions")});
            for (const Json& record : round.at("sites")) past_.back().sites.push_back({record_from(record), {}});
        }
        begin_round_after_lesions();
    }
    for (std::size_t round = 0; round < past_.size(); ++round) {
        for (std::size_t site = 0; site < past_[round].sites.size(); ++site) {
            past_[round].sites[site].list_circuit(archive, fmt::format("round_{}_site_{}_circuit", round, site),
                                                  setup_.tissue().ids(), context_.ranks.is_root());
        }
    }
}

void PacingStudy::conclude(Outcome& outcome, const Destination& destination) {
    std::vector<RoundFindings> rounds = past_;
    if (past_.empty() || !past_.back().lesions.empty()) rounds.push_back({renumbered(round_->findings()), {}});
    on_root(context_.ranks, [&] {
        outcome.results = setup_.substrate.results(safeguards_);
        give_verdict(setup_, rounds, finished(), round_->ecg(), outcome, destination.folder);
    });
}

}  // namespace vivace::cardiac
