#include "vivace/models/agents/tissue/contents.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"
#include "vivace/engine/state/archive.hpp"

namespace vivace::agents {
namespace {

/// A note, since it follows from the case and is no part of the state's hash.
void list_for_change(Archive& archive, const CompiledModel& model, Contents& contents) {
    const Numbering& number = model.vocabulary.number();
    Json note{{"groups", model.groups.size()}, {"base_values", Json::object()}};
    for (int which = 0; which < number.behaviors(); ++which) {
        for (int type = 0; type < number.types && model.column[which] >= 0; ++type) {
            note["base_values"][model.vocabulary.behavior_name(which)][type] =
                model.is_regulated(type, which) ? Json() : Json(model.base_of(type, which));
        }
    }
    archive.note("case", note);
    contents.groups = note.at("groups");
    for (const auto& [name, values] : note.at("base_values").items()) {
        for (const Json& value : values)
            contents.base_values[name].push_back(value.is_null() ? std::nullopt : std::optional(value.get<double>()));
    }
}

}  // namespace

Contents list_contents(Archive& archive, const CompiledModel& model, const Columns& columns) {
    const Space& space = model.space;
    const std::vector<std::string>& types = model.vocabulary.types();
    const std::vector<std::string>& substances = model.vocabulary.substances();
    const Json grid{space.voxels, space.voxel, space.low};
    Json all{{"types", types},
             {"columns", columns.names()},
             {"substances", substances},
             {"phenotype_step", model.phenotype_dt()},
             {"replicas", model.parameters->replicas},
             {"dimensions", space.dimensions},
             {"grid", grid}};
    archive.value("contents", all);
    Contents contents{.types = all.at("types"),
                      .columns = all.at("columns"),
                      .substances = all.at("substances"),
                      .phenotype_step = all.at("phenotype_step"),
                      .replicas = all.at("replicas")};
    if (std::ranges::mismatch(contents.types, types).in1 != contents.types.end())
        throw InputError("start_from names a run with the types {}. List these first, in that order.",
                         all["types"].dump());
    const bool shares_substance = std::ranges::find_first_of(substances, contents.substances) != substances.end();
    if (all.at("dimensions") != space.dimensions || (shares_substance && all.at("grid") != grid))
        throw InputError("start_from names a run on another grid. Keep its domain's min, max and voxel.");
    if (!archive.restoring() || archive.purpose() == Archive::Purpose::change)
        list_for_change(archive, model, contents);
    return contents;
}

}  // namespace vivace::agents
