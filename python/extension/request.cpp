#include "request.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "vivace/catalog/models.hpp"
#include "vivace/engine/context/input_cache.hpp"
#include "vivace/engine/plugins/plugin.hpp"
#include "vivace/engine/run/folder_sink.hpp"
#include "vivace/io/files.hpp"

namespace vivace::python {
namespace {

namespace nb = nanobind;

Json tree_of(nb::handle value) {
    if (nb::isinstance<nb::bool_>(value)) return nb::cast<bool>(value);
    if (nb::isinstance<nb::int_>(value)) return nb::cast<std::int64_t>(value);
    if (nb::isinstance<nb::float_>(value)) return nb::cast<double>(value);
    if (nb::isinstance<nb::str>(value)) return nb::cast<std::string>(value);
    Json tree = nb::isinstance<nb::dict>(value) ? Json::object() : Json::array();
    for (const nb::handle item : value)
        tree.is_array() ? tree.push_back(tree_of(item))
                        : tree.push_back({nb::cast<std::string>(item), tree_of(value[item])});
    return tree;
}

Document document_of(nb::handle request) {
    const auto file = nb::cast<std::filesystem::path>(request.attr("file"));
    const nb::object values = request.attr("values");
    return values.is_none() ? Document(read_file(file), file) : Document::of_values(tree_of(values), file);
}

}  // namespace

Settings settings_of(nb::handle list) {
    Settings settings;
    for (const nb::handle item : list) {
        settings.push_back(nb::isinstance<nb::str>(item) ? parse_setting(nb::cast<std::string>(item))
                                                         : Setting{nb::cast<std::string>(item[0]), tree_of(item[1])});
    }
    return settings;
}

Request::Request(nb::handle request)
    : document(document_of(request)),
      title(title_of(request.attr("values").is_none() ? document.file() : document.folder() / "case.toml")),
      settings(settings_of(request.attr("settings"))),
      device(nb::cast<std::string>(request.attr("device"))),
      threads(nb::cast<std::optional<int>>(request.attr("threads")).value_or(default_threads())),
      quiet(nb::cast<bool>(request.attr("quiet"))),
      plugins(nb::cast<bool>(request.attr("plugins"))),
      inputs(std::make_shared<InputCache>()) {}

LoadedCase Request::load(const Settings& more) const {
    allow_plugins(plugins);
    Settings all = settings;
    all.insert(all.end(), more.begin(), more.end());
    return load_case(document, std::move(all));
}

Context Request::context_for(const LoadedCase& loaded, Log& log) const {
    return {.device = loaded.open_device(device, threads), .ranks = serial(), .log = log, .inputs = inputs};
}

}  // namespace vivace::python
