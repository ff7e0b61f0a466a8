#include "vivace/models/tumor/mixture/state.hpp"

#include <nlohmann/json.hpp>

#include "vivace/models/tumor/equations/observables.hpp"
#include "vivace/numerics/blocks/regrid.hpp"

namespace vivace::tumor {
namespace {

/// A stored state means another tumor behind other mirrors, or in another place of a scan.
void check_placement(Archive& archive, const Domain& grid, bool has_scan) {
    std::vector<bool> open;
    for (int axis = 0; axis < grid.dimensions(); ++axis)
        open.insert(open.end(), {grid.is_open(axis, 0), grid.is_open(axis, 1)});
    std::vector<double> corners;  // in the scan's world
    if (has_scan) {
        for (const Int3& voxel : {Int3{}, grid.cells()})
            std::ranges::copy(grid.placement.center_of(voxel), back_inserter(corners));
    }
    Json stored{{"open", open}, {"corners", corners}};
    archive.note("frame", stored);
    if (stored.at("open") != Json(open))
        throw InputError("start_from names a run with other walls. Keep its grid.low and grid.high.");
    const std::vector<double> theirs = stored.at("corners");
    const auto is_near = [&](double a, double b) { return std::abs(a - b) < grid.spacing / 2; };
    if (!corners.empty() && !theirs.empty() && !std::ranges::equal(corners, theirs, is_near))
        throw InputError("start_from names a run whose grid lies elsewhere in the scan. Keep its initial image.");
}

template <class Real> std::unique_ptr<BlockSpace<Real>> with_tree(BlockTree tree, const BlockSpace<Real>& space) {
    return std::make_unique<BlockSpace<Real>>(
        BlockGrid<Real>(space.device(), space.ranks(), std::move(tree), space.spacing()));
}

/// This rank's blocks without their ghosts, x last. Voxels that finer blocks cover hold means; those beyond a wall,
/// nothing.
template <class Real> StateArray array_of(const char* name, const BlockGrid<Real>& grid, GridField<Real>& field) {
    grid.average_down(Bundle<Real>::only(field));
    const Layout& first = grid.layout(0);
    StateArray array{name,
                     field.buffer().memory(),
                     NumberType::of<Real>(),
                     static_cast<std::size_t>(first.origin),
                     {grid.own().host.size()},
                     {BlockMesh::block_size(grid.dimensions())}};
    for (int axis = grid.dimensions() - 1; axis >= 0; --axis) {
        array.shape.push_back(BlockTree::side);
        array.strides.push_back(first.stride[axis]);
    }
    return array;
}

template <class Real> StateArray array_of(const char* name, const Grid<Real>& grid, GridField<Real>& field) {
    return state_array(name, grid, field);
}

/// A row for each block: its level, and its first voxel there.
StateArray places_of(const BlockMesh& mesh) {
    std::vector<std::int32_t> rows;
    for (const Block& block : mesh.own().host) {
        rows.insert(rows.end(), {block.level, block.box.first[0], block.box.first[1], block.box.first[2]});
    }
    const Buffer<std::int32_t> table(mesh.device(), rows);
    return {"blocks", table.memory(), NumberType::of<std::int32_t>(), 0, {rows.size() / 4, 4}, {4, 1}};
}

}  // namespace

template <class Space>
State<Space>::State(const Parameters& parameters, const Inputs& inputs, const Context& context)
    : parameters_(parameters), inputs_(inputs) {
    const Domain& grid = parameters.grid;
    if constexpr (Space::is_uniform) {
        adopt(std::make_unique<Space>(
            UniformGrid<Real>({context.device, context.ranks, grid.dimensions(), grid.cells(), grid.spacing})));
    } else {
        const BlockTree tree = parameters.refinement.first_tree(grid, inputs.initial);
        adopt(std::make_unique<Space>(BlockGrid<Real>(context.device, context.ranks, tree, grid.spacing)));
    }
    const Constants& c = parameters.constants;
    auto starting = space_->template fields_of<4>([&](const Vec3& point) {
        const InitialTumor::Shares s = inputs.initial.at(point);
        const double tumor = s.tumor < 1e-18 ? 0 : (1 - c.matrix.rest_fraction) * s.tumor;
        const double vessels = initial_vessels(s);
        return std::array{tumor * (1 - s.dead), tumor * s.dead, c.blood.initial * vessels, c.lymph.initial * vessels};
    });
    tissue = {.viable = std::move(starting[0]),
              .dead = std::move(starting[1]),
              .matrix = space_->zeros(),
              .blood = std::move(starting[2]),
              .lymph = std::move(starting[3]),
              .myofibroblasts = space_->zeros(),
              .immune = {}};
    space_->for_each(Assign<Real>{.to = tissue.matrix, .constant = Real(c.matrix.rest_fraction)});
    if (inputs.has_t_cells) tissue.immune = space_->zeros();
    reset_first_guesses();
}

template <class Space> void State<Space>::reset_first_guesses() {
    for (const auto& [name, field] : fine_fields()) *field = space_->zeros();
    for (const auto& [name, field] : solute_fields()) *field = solute_space().zeros();
    solute_space().for_each(
        Assign<Real>{.to = solutes[bicarbonate], .constant = Real(parameters_.constants.bicarbonate.blood_level)});
}

template <class Space> void State<Space>::adopt(std::unique_ptr<Space> space) {
    space_ = std::move(space);
    if (*parameters_.numerics.coarse_solutes) coarse_ = std::make_unique<Space>(space_->coarser());
}

template <class Space> typename State<Space>::Named State<Space>::fine_fields() {
    return {{"pressure", &pressure}, {"tumor_potential", &tumor_potential}, {"matrix_potential", &matrix_potential}};
}

template <class Space> typename State<Space>::Named State<Space>::solute_fields() {
    Named all;
    for (int i = 0; i < (parameters_.therapy.drugs.empty() ? drug : lactate); ++i)
        all.emplace_back(solute_names[i], &solutes[i]);
    if (parameters_.constants.matrix.elastic_weight == 0) return all;
    all.emplace_back("elastic_potential", &elastic_potential);
    for (int axis = 0; axis < space_->dimensions(); ++axis) {
        all.emplace_back(fmt::format("displacement_{}", "xyz"[axis]), &displacement[axis]);
    }
    return all;
}

template <class Space> Solutes<typename Space::Real> State<Space>::solute_views() {
    Solutes<Real> views;
    std::copy(solutes.begin(), solutes.end(), views.begin());
    return views;
}

template <class Space> View<typename Space::Real> State<Space>::coarsened(View<Real> field, Workspace<Real>& work) {
    return coarse_ ? space_->coarsened(field, *coarse_, [&] { return work.take(); }) : field;
}

template <class Space> GridField<typename Space::Real> State<Space>::refined(View<Real> field) {
    return coarse_ ? space_->refined(field, *coarse_) : space_->copy_of(field);
}

template <class Space>
Sampler<typename Space::Real> State<Space>::sampler(std::span<View<Real>> fields,
                                                    [[maybe_unused]] std::vector<GridField<Real>>& copies) {
    if (!coarse_) return {};
    if constexpr (Space::is_uniform) {
        coarse_->exchange({{fields.begin(), fields.end()}});
        return {true, coarse_->layout()};
    } else {
        for (View<Real>& field : fields) {
            if (field.data() != nullptr) field = copies.emplace_back(refined(field));
        }
        return {};
    }
}

template <class Space> void State<Space>::regrid() {
    if constexpr (!Space::is_uniform) {
        BlockTree tree = [&] {
            GridField<Real> steepness = space_->scratch();
            space_->for_each({{tissue.viable, tissue.dead, tissue.matrix, tissue.blood}},
                             Steepness<Real>{.tissue = tissue.view(), .steepness = steepness});
            return tree_for<Real>(*space_, steepness, parameters_.refinement.threshold);
        }();
        if (tree.ids() == space_->tree().ids()) return;
        solute_space().release_scratch();
        space_->release_scratch();
        const std::unique_ptr<Space> old = std::move(space_);
        const std::unique_ptr<Space> old_coarse = std::move(coarse_);
        adopt(with_tree(std::move(tree), *old));

        const Regridding<Real> fine(*old, *space_);
        fine.move({&tissue.viable, &tissue.dead, &tissue.matrix});
        for (auto* density : {&tissue.blood, &tissue.lymph, &tissue.myofibroblasts, &tissue.immune})
            fine.move({density});
        for (const auto& [name, field] : fine_fields()) fine.move({field});
        const Regridding<Real> coarse(old_coarse ? *old_coarse : *old, solute_space());
        for (const auto& [name, field] : solute_fields()) coarse.move({field});
    }
}

template <class Space> void State<Space>::tentatively(const std::function<void()>& work) {
    std::vector<std::pair<GridField<Real>*, GridField<Real>>> kept;
    const auto keep = [&](Space& grid, GridField<Real>& field) {
        if (!field) return;
        GridField<Real> copy = grid.scratch();
        copy.buffer().copy_from(field.buffer());
        kept.emplace_back(&field, std::exchange(field, std::move(copy)));
    };
    for (const auto& [name, member] : Tissue<Real>::members) keep(*space_, tissue.*member);
    for (const auto& [name, field] : fine_fields()) keep(*space_, *field);
    for (const auto& [name, field] : solute_fields()) keep(solute_space(), *field);
    const Progress progress = *this;
    work();
    for (auto& [field, original] : kept) *field = std::move(original);
    static_cast<Progress&>(*this) = progress;
}

/// All frames of a run lie on one grid.
template <class Space> void State<Space>::exchange_stride(Archive& archive) const {
    Json stored = archive.restoring() ? 1 : parameters_.output.stride;
    if (archive.has_value("frame_stride")) archive.note("frame_stride", stored);
    if (stored == parameters_.output.stride) return;
    throw InputError(
        "cannot resume: output.stride is {}, but the frames so far have {}. Leave it out, or go on in a new folder "
        "with start_from.",
        parameters_.output.stride, stored.dump());
}

template <class Space> void State<Space>::exchange_grid(Archive& archive) {
    const auto require = [&](const std::string& name, auto own) {
        auto listed = own;
        archive.value(name, listed);
        if (listed == own) return;
        throw InputError(
            "start_from names a run on another grid. Keep its grid.cells, grid.spacing and refinement.levels.");
    };
    for (int axis = 0; axis < 3; ++axis) {
        require(fmt::format("cells_{}", "xyz"[axis]), std::int64_t{parameters_.grid.cells()[axis]});
    }
    require("spacing", space_->spacing());
    require("levels", std::int64_t{parameters_.refinement.levels});
    if (archive.has_value("frame")) check_placement(archive, parameters_.grid, inputs_.initial.scan() != nullptr);
    if constexpr (!Space::is_uniform) {
        Json blocks = space_->tree().ids();
        archive.value("blocks", blocks);
        if (!archive.restoring()) return;
        adopt(with_tree(space_->tree().with(blocks.get<std::vector<BlockTree::Id>>()), *space_));
        for (const auto& [name, member] : Tissue<Real>::members) {
            if (tissue.*member) tissue.*member = space_->zeros();
        }
        reset_first_guesses();
    }
}

/// T cells stay, and die away, after a change has ended their recruitment.
template <class Space> void State<Space>::exchange_t_cells(Archive& archive) {
    if (!archive.has_value("has_t_cells")) return;
    Json present = static_cast<bool>(tissue.immune);
    archive.note("has_t_cells", present);
    if (present == true && !tissue.immune) tissue.immune = space_->zeros();
}

template <class Space> void State<Space>::exchange_change(Archive& archive) {
    // It counts in the hash only while it is set, which is until the next step.
    if (archive.restoring()) just_changed = archive.has_value("just_changed");
    if (just_changed) {
        Json is_set = true;
        archive.value("just_changed", is_set);
    }
    if (archive.purpose() == Archive::Purpose::change) just_changed = true;
}

template <class Space> void State<Space>::state(Archive& archive) {
    // An empty field is listed as zeros, since a case that starts from this one may have T cells.
    const auto list = [&](const Space& grid, const std::string& name, GridField<Real>& field) {
        std::vector<Real> values = archive.restoring() || !field ? std::vector<Real>() : grid.download(field);
        archive.array(name, values);
        if (archive.restoring() && field) grid.upload(field, values);
    };
    exchange_grid(archive);
    exchange_t_cells(archive);
    std::vector<std::uint64_t> ids = space_->ids();
    archive.table("voxels", ids);
    for (const auto& [name, member] : Tissue<Real>::members) list(*space_, name, tissue.*member);
    if (archive.purpose() == Archive::Purpose::start_from) return;  // the rest follows from these, in the first step
    for (const auto& [name, field] : fine_fields()) list(*space_, name, *field);
    if (coarse_) archive.table("coarse_voxels", ids = coarse_->ids());
    for (const auto& [name, field] : solute_fields()) {
        // A change may bring the first drug, whose field then keeps its first guess.
        if (archive.purpose() != Archive::Purpose::change || archive.has_array(name))
            list(solute_space(), name, *field);
    }
    archive.value("time", time);
    archive.value("steps", steps);
    Json step_control{last_step, fastest_rate};
    archive.value("last_step", step_control);
    if (step_control.is_number()) step_control = {step_control, 0.0};  // as version 0.1 stored it
    step_control.at(0).get_to(last_step);
    step_control.at(1).get_to(fastest_rate);
    archive.value("last_cycles", last_cycles);
    archive.value("fractions_given", fractions_given);
    archive.value("ledger", ledger);
    archive.value("ledger_peak", ledger_peak);
    exchange_change(archive);
    exchange_stride(archive);
}

template <class Space> std::vector<StateArray> State<Space>::arrays() {
    std::vector<StateArray> all;
    const auto add = [&](const char* name, const Space& grid, GridField<Real>& field) {
        if (field) all.push_back(array_of(name, grid, field));
    };
    for (const auto& [name, member] : Tissue<Real>::members) add(name, *space_, tissue.*member);
    add("pressure", *space_, pressure);
    for (int i = 0; i < solute_count; ++i) add(solute_names[i], solute_space(), solutes[i]);
    if constexpr (!Space::is_uniform) all.push_back(places_of(*space_));
    return all;
}

VIVACE_TUMOR_SPACES(State);

}  // namespace vivace::tumor
