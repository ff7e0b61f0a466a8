#pragma once

#include <nanobind/nanobind.h>

#include "vivace/core/setting.hpp"
#include "vivace/engine/case/model.hpp"

namespace vivace::python {

/// From a list whose items are (key, value), or "KEY=VALUE" as it was typed. Values are plain; see _request.py.
Settings settings_of(nanobind::handle list);

/// The package's Request (see _request.py), copied out so that it can be used without the GIL. Its file has been read.
struct Request {
    explicit Request(nanobind::handle request);

    LoadedCase load(const Settings& more = {}) const;
    Context context_for(const LoadedCase& loaded, Log& log) const;
    Log::Level log_level() const { return quiet ? Log::Level::warnings : Log::Level::everything; }

    Document document;
    std::string title;  ///< of its report
    Settings settings;
    std::string device;
    int threads;
    bool quiet, plugins;
    std::shared_ptr<InputCache> inputs;  ///< which all its runs and simulations share
};

}  // namespace vivace::python
