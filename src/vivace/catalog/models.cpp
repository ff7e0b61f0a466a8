#include "vivace/catalog/models.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "vivace/catalog/hand_offs.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/files.hpp"
#include "vivace/models/agents/model.hpp"
#include "vivace/models/cardiac/model.hpp"
#include "vivace/models/proliferation/model.hpp"
#include "vivace/models/receptors/model.hpp"
#include "vivace/models/tumor/model.hpp"

namespace vivace {
namespace {

using DrugFiles = std::map<std::filesystem::path, Document>;

void include_drug_files(Document& document, DrugFiles& known) {
    const Json drugs = document.root().value("drug", Json());
    for (std::size_t i = 0; drugs.is_array() && i < drugs.size(); ++i) {
        const Json name = value_at(drugs[i], "file");
        if (!name.is_string()) continue;
        const std::filesystem::path file = document.locate(name.get<std::string>());
        if (!exists(file)) continue;  // the key's reader says so
        if (!known.contains(file)) known.try_emplace(file, read_file(file), file);
        const Document& drug = known.at(file);
        const Json listed = drug.root().value("drug", Json());
        if (listed.is_array() && listed.size() != 1)
            throw InputError("{} holds {} drugs; give each a file of its own.", file.string(), listed.size());
        document.fall_back(fmt::format("drug[{}]", i), drug,
                           listed.is_array()  ? "drug[0]"
                           : listed.is_null() ? ""
                                              : "drug");
    }
}

/// Fills in what a case takes from other files and runs. Doing so again changes nothing.
const Model& complete(Document& document, DrugFiles& drugs) {
    const Json name = document.root().value("model", Json());
    const Model* model = nullptr;
    try {
        if (name.is_null() && document.gives("case"))
            throw InputError("this is a study, not a case. Give it to `vivace sweep` or `vivace calibrate`.");
        if (!name.is_string()) {
            throw InputError("a case names its model above its first table, as in model = \"{}\".",
                             models().front().name);
        }
        model = &model_named(name.get<std::string>());
    } catch (const InputError& error) {
        throw InputError("{}: {}", document.where("model"), error.what());
    }
    include_drug_files(document, drugs);
    if (model->hand_offs) model->hand_offs->take(document);
    return *model;
}

}  // namespace

const std::vector<Model>& models() {
    static const std::vector<Model> all = [] {
        std::vector list{agents::model(), cardiac::model(), proliferation::model(), receptors::model(), tumor::model()};
        std::ranges::transform(list, list.begin(), with_hand_offs);
        return list;
    }();
    return all;
}

const Model& model_named(std::string_view name) {
    std::vector<std::string> names;
    for (const Model& model : models()) {
        if (equal_ignoring_case(model.name, name)) return model;
        names.push_back(model.name);
    }
    throw InputError("there is no model \"{}\"; {}", name, suggestion(name, names));
}

LoadedCase load_case(Document document, Settings settings) {
    // Settings may choose the sources, and then reach into what came from them.
    const auto rest = std::stable_partition(settings.begin(), settings.end(), [](const Setting& setting) {
        const std::string_view key = trimmed(setting.key);
        return key == "model" || key.starts_with("from") || (key.starts_with("drug[") && key.ends_with("].file"));
    });
    for (auto setting = settings.begin(); setting != rest; ++setting) document.set(*setting);
    DrugFiles drugs;
    if (rest != settings.end()) complete(document, drugs);
    for (auto setting = rest; setting != settings.end(); ++setting) document.set(*setting);
    const Model& model = complete(document, drugs);  // for the tables that those have replaced
    return {model, std::move(document)};
}

}  // namespace vivace
