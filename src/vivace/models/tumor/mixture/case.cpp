#include "vivace/models/tumor/mixture/case.hpp"

#include <nlohmann/json.hpp>

#include "vivace/models/tumor/mixture/simulation.hpp"
#include "vivace/models/tumor/mixture/units.hpp"

namespace vivace::tumor {

void MixtureCase::declare(Keys& keys) {
    parameters.declare(keys);
    declare_start_from(keys);
    declare_changes(keys, parameters.output);
}

ResultUnits MixtureCase::units() const { return result_units(parameters.grid.dimensions()); }

bool MixtureCase::gains_from_gpu() const {
    if (parameters.grid.lengths.empty()) return true;  // a scan's, which is not yet read
    // A GPU takes about a second to start, and some milliseconds for a step of any grid.
    const auto voxels = static_cast<double>(parameters.grid.box().size());
    return voxels >= 3e4 && voxels * parameters.time.end / parameters.time.step >= 1e7;
}

Plan MixtureCase::prepare(const Context& context, Problems& problems) {
    inputs = prepare_inputs(parameters, start_from.has_value(), context, problems);
    const Int3 cells = parameters.grid.cells();
    Plan plan;
    plan.memory = inputs->memory;
    plan.disk = inputs->disk;
    plan.sizes = {{"voxels", fmt::format("{} x {} x {}", cells[0], cells[1], cells[2])}};
    if (*parameters.output.nifti) {
        for (const std::string& field : parameters.output.fields) plan.files.push_back(field + ".nii.gz");
        if (inputs->initial.scan() != nullptr) plan.files.emplace_back("segmentation.nii.gz");
    }
    return plan;
}

void MixtureCase::check_change(const Case& before, const Case& after, double at, Problems& /*problems*/) const {
    const auto therapy_of = [](const Case& other) -> auto& {
        return dynamic_cast<const MixtureCase&>(other).parameters.therapy;
    };
    therapy_of(after).require_history(therapy_of(before).history(at), at);
}

std::unique_ptr<Job> MixtureCase::start(const Context& context) {
    return time_loop(make_simulation(parameters, *inputs, context), parameters.time.end, parameters.output, context);
}

}  // namespace vivace::tumor
