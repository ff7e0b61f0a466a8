#pragma once

#include <nanobind/nanobind.h>

#include "vivace/engine/run/run.hpp"

namespace vivace::python {

/// The package's Request (see _request.py), copied out so that it can be used without the GIL.
struct Request {
    explicit Request(nanobind::handle request);

    LoadedCase load() const;
    Device open_device(const LoadedCase& loaded, int rank_on_host = 0) const;
    Log::Level log_level() const { return quiet ? Log::Level::warnings : Log::Level::everything; }

    std::filesystem::path file;
    std::optional<std::string> text;
    std::vector<std::string> settings;
    std::string device;
    std::optional<int> threads;
    bool quiet, plugins;
};

}  // namespace vivace::python
