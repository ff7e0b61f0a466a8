#include "vivace/models/agents/tissue/placement.hpp"

#include "vivace/core/error.hpp"
#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {
namespace {

/// From a sample of the sites: enough for the first cuts.
DomainDecomposition::Histogram initial_histogram(const CompiledModel& model, std::uint64_t seed, int ranks) {
    const Int3& voxels = model.space.voxels;
    DomainDecomposition::Histogram histogram(voxels[0] + voxels[1] + voxels[2]);
    for (const Group& group : model.groups) {
        const Sites sites = group.on_host();
        const std::uint64_t samples = ranks == 1 ? 0 : std::min<std::uint64_t>(sites.count, 1'000'000);
        for (std::uint64_t k = 0; k < samples; ++k) {
            ListedCell cell{};
            if (!sites.cell_at(sites.sample(k, samples), model.space, seed, cell)) continue;
            for (const int layer : layers_at(model.space, cell.x))
                histogram[layer] += static_cast<std::int64_t>(16 * sites.count / samples);
        }
    }
    return histogram;
}

}  // namespace

Tissue::Tissue(const CompiledModel& model, StageList stages, std::uint64_t seed, const Context& context)
    : model_(model),
      seed_(seed),
      context_(context),
      device_(context.device),
      ranks_(context.ranks),
      types_(device_, model.types),
      base_(device_, model.base),
      column_(device_, model.column),
      responses_(device_, model.responses),
      rules_(device_, model.rules),
      columns_(columns_of(model, stages)),
      cells_(device_, columns_),
      decomposition_(device_, ranks_.size(), model.space, model.parameters->domain.boxes,
                     initial_histogram(model, seed, ranks_.size())),
      exchange_(device_, ranks_, model.space),
      neighbors_(device_, {.rule = model.range, .traits = model.needs_traits(), .affinities = model.affinities}),
      fields_(device_, model.substances.size()),
      counters_(device_, 1) {
    for (const StageKind& kind : stages) {
        if (kind.is_needed(model)) stages_.push_back(kind.make(*this));
    }
    for (int i = 0; i < std::ssize(model.substances); ++i) {
        const auto make = model.substances[i].keys.solver == Solver::implicit ? make_implicit : make_substepped;
        substances_.push_back(make(model, i, device_, ranks_));
    }
    for (const Group& group : model.groups) place(group);
}

/// Every rank goes through all sites, so this needs no collective call.
void Tissue::place(const Group& group) {
    const Buffer<ListedCell> listed(device_, group.list->cells);
    const Buffer<double> values(device_, group.list->values);
    const Buffer<int> behaviors(device_, group.list->behaviors);
    Sites sites = group.sites;
    sites.first_id = counts_.next_id;
    sites.listed = listed.view();
    sites.values = values.view();
    sites.behaviors = behaviors.view();
    sites.behavior_count = static_cast<int>(behaviors.size());
    const auto visit_sites = [&](std::int64_t* next_row) {
        const PlaceCells kernel{.tissue = view(),
                                .sites = sites,
                                .decomposition = decomposition_.view(),
                                .rank = ranks_.rank(),
                                .next_row = next_row};
        return reduce(device_, sites.count, kernel);
    };
    const PlacedCells count = visit_sites(nullptr);
    Buffer<std::int64_t> next_row(device_, std::vector{static_cast<std::int64_t>(cells_.size())});
    cells_.add_rows(count.own);
    visit_sites(next_row.view().data());
    counts_.next_id += static_cast<std::int64_t>(sites.count);
    counts_.ledger.placed += count.all;
}

/// For start_from. The stored cells join the case's own, and take their behaviors from this case, but for their
/// custom variables.
void Tissue::add_stored_cells(Archive& archive, std::size_t count, const Counts& counts, const Contents& stored) {
    std::vector<std::string> customs;
    std::vector<std::string> others;
    for (const std::string& name : stored.columns) (name.starts_with("custom:") ? customs : others).push_back(name);
    const std::size_t first = cells_.size();
    cells_.add_rows(count);
    cells_.load(archive, first, others);
    const FitStoredCells fit{.tissue = view(),
                             .first = first,
                             .id_shift = static_cast<std::uint64_t>(counts.next_id),
                             .clock_ratio = stored.phenotype_step / model_.phenotype_dt()};
    if (reduce(device_, cells_.size(), fit) > 0)
        throw InputError("start_from names a run with cells outside this domain. Widen its min and max.");
    cells_.load(archive, first, customs);
    counts_.ledger.placed += counts.ledger.cells();
    counts_.next_id += counts.next_id;
    counts_.earlier_steps = counts.earlier_steps + counts.step + 1;
}

/// A cell takes a behavior's base value if that has changed, or if it has lost the rules that set it. So the outcome
/// does not depend on which behaviors happen to have columns.
void Tissue::apply_change(const Contents& before) {
    const Numbering& number = model_.vocabulary.number();
    const auto is_outdated = [&](int type, int which) {
        if (model_.column[which] < 0) return false;
        const auto stored = before.base_values.find(model_.vocabulary.behavior_name(which));
        if (stored == before.base_values.end()) return true;  // the column is new
        const std::optional<double> base = stored->second[type];
        return base ? *base != model_.base_of(type, which) : !model_.is_regulated(type, which);
    };
    std::vector<std::uint8_t> outdated;
    for (int type = 0; type < number.types; ++type) {
        for (int which = 0; which < number.behaviors(); ++which) outdated.push_back(is_outdated(type, which) ? 1 : 0);
    }
    const Buffer<std::uint8_t> takes_base(device_, outdated);
    for_each(device_, cells_.size(), UpdateChangedCell{.tissue = view(), .takes_base = takes_base.view()});
    for (const Group& group : std::span(model_.groups).subspan(before.groups)) place(group);
}

}  // namespace vivace::agents
