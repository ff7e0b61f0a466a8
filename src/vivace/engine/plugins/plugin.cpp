#include "vivace/engine/plugins/plugin.hpp"

#include <dlfcn.h>

#include <sstream>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/device/for_each.hpp"
#include "vivace/engine/plugins/cache.hpp"

namespace vivace {
namespace {

thread_local bool plugins_allowed = false;

const PluginTable& open_plugin(const std::filesystem::path& library) {
    void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = handle == nullptr ? nullptr : dlsym(handle, "vivace_plugin");
    if (entry == nullptr) throw InputError("{}. Remove that file, and run `vivace compile` again.", dlerror());
    const PluginTable& table = *reinterpret_cast<const PluginTable* (*)()>(entry)();
    if (table.version != plugin_version)
        throw InputError("{} is for another version of Vivace. Remove it, and compile again.", library.string());
    return table;
}

}  // namespace

std::vector<std::string> declared_names(const PluginNumbers& numbers) {
    std::vector<std::string> names;
    std::istringstream text(numbers.text);
    for (std::string item; std::getline(text, item, ',');) names.emplace_back(trimmed(item.substr(0, item.find('='))));
    if (names.size() != numbers.count)
        throw InputError("write \"{}\" as NAME = NUMBER, NAME = NUMBER, with no other commas.", excerpt(numbers.text));
    return names;
}

std::optional<std::size_t> find_name(std::span<const std::string> names, std::string_view name) {
    const auto alike = [&](const std::string& own) { return spelled_alike(own, name); };
    auto found = std::ranges::find(names, name);
    if (found == names.end() && std::ranges::count_if(names, alike) == 1) found = std::ranges::find_if(names, alike);
    if (found == names.end()) return {};
    return found - names.begin();
}

void allow_plugins(bool allowed) { plugins_allowed = allowed; }

void PluginKernels::run(int kernel, const void* arguments, std::size_t first, std::size_t end) const {
    PluginKernel* const launch = table_->kernels[kernel];
    if (launch == nullptr || first >= end) return;
    if (device_.is_gpu()) {
        if (const char* failure = launch(arguments, first, end))
            throw SystemError("the GPU failed to start a plug-in: {}. Try `vivace compile` on this machine.", failure);
        return;
    }
    constexpr std::size_t piece = 256;  // whole batches at any SIMD width
    const auto run_piece = [=](std::size_t i) {
        launch(arguments, first + i * piece, std::min(first + (i + 1) * piece, end));
    };
    parallel_for(device_, (end - first + piece - 1) / piece, run_piece, 4);
}

Plugin::Plugin(const std::filesystem::path& source, std::optional<PluginKind> kind) : source_(source) {
    if (!plugins_allowed) {
        throw InputError(
            "it is code, which runs only if you ask. If you trust it, run `vivace compile {}` once, and "
            "add --plugins.",
            source.string());
    }
    folder_ = plugin_folder(source);
    if (!exists(folder_ / cpu_library)) {
        throw InputError("it has not been compiled as it is now, for this build of Vivace. Run `vivace compile {}`.",
                         source.string());
    }
    table_ = &open_plugin(folder_ / cpu_library);
    if (kind && table_->kind != kind) {
        throw InputError("it is {}.", kind == PluginKind::behavior ? "a cardiac cell model, not an agent's behavior"
                                                                   : "an agent's behavior, not a cardiac cell model");
    }
    parameter_names_ = declared_names(table_->parameters);
    state_names_ = declared_names(table_->state);
    parameters_.assign(table_->parameters.values, table_->parameters.values + table_->parameters.count);
}

std::string Plugin::checksum() const {
    const std::string name = folder_.filename();
    return name.substr(0, name.find('-'));
}

PluginKernels Plugin::on(Device device) const {
    if (!device.is_gpu()) return {*table_, device};
    if (!exists(folder_ / cuda_library)) {
        throw InputError(
            "{0} was compiled for the CPU only. Run `vivace compile {0} --device cuda` with nvcc on the "
            "PATH, or use --device cpu.",
            source_.string());
    }
    return {open_plugin(folder_ / cuda_library), device};
}

double* Plugin::parameter(std::string_view name) {
    const std::optional<std::size_t> found = find_name(parameter_names_, name);
    return found ? &parameters_[*found] : nullptr;
}

std::string Plugin::no_such_parameter(std::string_view name) const {
    return fmt::format("is not a parameter of {}; {}", source_.filename().string(), suggestion(name, parameter_names_));
}

void PluginKeys::declare(Keys& keys, std::string_view doc) {
    keys.add("plugin", source, doc);
    keys.add("parameters", parameters, "Values for the plug-in's parameters, by their names and in its own units.");
}

std::optional<Plugin> PluginKeys::load(PluginKind kind, Problems& problems) const {
    if (!source) {
        if (!parameters.empty()) problems.add("parameters", "are a plug-in's, but there is no `plugin` beside them.");
        return {};
    }
    try {
        Plugin plugin(*source, kind);
        for (const auto& [name, value] : parameters) {
            if (double* own = plugin.parameter(name)) {
                *own = value;
            } else {
                problems.add("parameters." + name, "{}", plugin.no_such_parameter(name));
            }
        }
        return plugin;
    } catch (const InputError& error) {
        problems.add("plugin", "cannot be loaded: {}", error.what());
        return {};
    }
}

bool spelled_alike(std::string_view a, std::string_view b) {
    const auto plain = [](std::string_view name) {
        std::string letters = lowercase(name);
        std::erase(letters, '_');
        return letters;
    };
    return plain(a) == plain(b);
}

}  // namespace vivace
