#include "vivace/study/models.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/files.hpp"
#include "vivace/models/agents/model.hpp"
#include "vivace/models/cardiac/model.hpp"
#include "vivace/models/proliferation/model.hpp"
#include "vivace/models/receptors/model.hpp"
#include "vivace/models/tumor/model.hpp"

namespace vivace {

const std::vector<Model>& models() {
    static const std::vector<Model> all{
        agents::model(), cardiac::model(), proliferation::model(), receptors::model(), tumor::model(),
    };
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

LoadedCase load_case(Document document) {
    const Json name = document.root().value("model", Json());
    const Model* model = nullptr;
    try {
        if (!name.is_string()) {
            throw InputError("a case names its model above its first table, as in model = \"{}\".",
                             models().front().name);
        }
        model = &model_named(name.get<std::string>());
    } catch (const InputError& error) {
        throw InputError("{}: {}", document.where("model"), error.what());
    }
    return {*model, std::move(document)};
}

LoadedCase load_case(const std::filesystem::path& file, const std::vector<std::string>& settings) {
    Document document(read_file(file), file);
    for (const std::string& setting : settings) document.set(setting);
    return load_case(std::move(document));
}

}  // namespace vivace
