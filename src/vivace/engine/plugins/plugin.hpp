#pragma once

// Users' own code, as a case names it and a model runs it. cache.hpp compiles it.

#include <span>

#include "vivace/core/read_keys.hpp"
#include "vivace/device/device.hpp"
#include "vivace/engine/plugins/table.hpp"

namespace vivace {

/// Lets this thread load plug-ins from now on. Until then a case that names one is bad input.
void allow_plugins(bool allowed = true);

/// A plug-in's kernels on one device.
class PluginKernels {
public:
    PluginKernels(const PluginTable& table, Device device) : table_(&table), device_(device) {}

    /// Like for_each(). `first` is a multiple of the SIMD width.
    void run(int kernel, const void* arguments, std::size_t first, std::size_t end) const;

private:
    const PluginTable* table_;
    Device device_;
};

/// A compiled plug-in with values for its parameters. Its code stays loaded until the process ends.
class Plugin {
public:
    /// Throws InputError unless plug-ins are allowed, and this one is compiled, and of that kind if one is given.
    Plugin(const std::filesystem::path& source, std::optional<PluginKind> kind);

    const std::filesystem::path& source() const { return source_; }
    /// Of the source.
    std::string checksum() const;
    /// Where its libraries are kept.
    const std::filesystem::path& folder() const { return folder_; }
    const PluginTable& table() const { return *table_; }
    /// Throws InputError for a GPU, if it was compiled without CUDA.
    PluginKernels on(Device device) const;

    /// By find_name(). Null if there is none.
    double* parameter(std::string_view name);
    /// The end of a message about a name that parameter() does not know.
    std::string no_such_parameter(std::string_view name) const;
    const std::vector<double>& parameters() const { return parameters_; }

    const std::vector<std::string>& state_names() const { return state_names_; }

private:
    std::filesystem::path source_, folder_;
    const PluginTable* table_;
    std::vector<std::string> parameter_names_, state_names_;
    std::vector<double> parameters_;
};

/// The keys `plugin` and `parameters`, in a table that can have a plug-in.
struct PluginKeys {
    std::optional<std::filesystem::path> source;
    Named<double> parameters;

    void declare(Keys& keys, std::string_view doc);
    /// Nothing if the table names none, or if there are problems with it.
    std::optional<Plugin> load(PluginKind kind, Problems& problems) const;
};

/// Whether two names are the same but for letter case and underscores, as gKr and g_Kr are.
bool spelled_alike(std::string_view a, std::string_view b);

/// Where this name is; or else the only one that is spelled like it.
std::optional<std::size_t> find_name(std::span<const std::string> names, std::string_view name);

std::vector<std::string> declared_names(const PluginNumbers& numbers);

}  // namespace vivace
