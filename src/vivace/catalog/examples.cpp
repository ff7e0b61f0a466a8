#include "vivace/catalog/examples.hpp"

#include <algorithm>

#include "vivace/core/error.hpp"
#include "vivace/core/resources.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/files.hpp"

namespace vivace {

std::vector<Example> examples(std::string_view file) {
    std::vector<Example> all;
    for (const auto& [name, content] : resources()) {
        if (!name.starts_with("examples/") || std::filesystem::path(name).filename() != file) continue;
        all.push_back({std::filesystem::path(name).parent_path().lexically_relative("examples"),
                       std::string(trimmed(content.substr(1, content.find('\n'))))});
    }
    return all;
}

std::filesystem::path write_example(const std::string& name, const std::filesystem::path& folder) {
    std::vector<std::string> names;
    for (const char* file : {"case.toml", "study.toml"}) {
        for (const Example& example : examples(file)) names.push_back(example.name);
    }
    if (std::ranges::find(names, name) == names.end())
        throw InputError("there is no example \"{}\"; {}", name, suggestion(name, names));

    const std::string prefix = "examples/" + name + "/";
    std::vector<std::pair<std::filesystem::path, std::string_view>> files;
    for (const auto& [path, content] : resources()) {
        if (path.starts_with(prefix)) files.emplace_back(folder / path.substr(prefix.size()), content);
    }
    for (const auto& [file, content] : files) {
        if (std::filesystem::exists(file)) throw InputError("{} already exists; name another folder.", file.string());
    }
    for (const auto& [file, content] : files) {
        std::filesystem::create_directories(file.parent_path());
        write_file(file, content);
    }
    return folder / (name.starts_with("studies/") ? "study.toml" : "case.toml");
}

}  // namespace vivace
