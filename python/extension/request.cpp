#include "request.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "vivace/catalog/models.hpp"
#include "vivace/engine/plugins/plugin.hpp"

namespace vivace::python {

Request::Request(nanobind::handle request)
    : file(nanobind::cast<std::filesystem::path>(request.attr("file"))),
      text(nanobind::cast<std::optional<std::string>>(request.attr("text"))),
      settings(nanobind::cast<std::vector<std::string>>(request.attr("settings"))),
      device(nanobind::cast<std::string>(request.attr("device"))),
      threads(nanobind::cast<std::optional<int>>(request.attr("threads"))),
      quiet(nanobind::cast<bool>(request.attr("quiet"))),
      plugins(nanobind::cast<bool>(request.attr("plugins"))) {}

LoadedCase Request::load() const {
    allow_plugins(plugins);
    return text ? load_case(Document(*text, file), settings) : load_case(file, settings);
}

Device Request::open_device(const LoadedCase& loaded, int rank_on_host) const {
    const bool stays_on_cpu = device == "auto" && !loaded.parameters().gains_from_gpu();
    return Device::open(stays_on_cpu ? "cpu" : device, threads.value_or(default_threads()), rank_on_host);
}

}  // namespace vivace::python
