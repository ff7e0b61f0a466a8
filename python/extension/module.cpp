// vivace._core: the engine, as the Python package uses it. _core.pyi says what each function does.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "request.hpp"
#include "session.hpp"
#include "transport.hpp"
#include "vivace/catalog/examples.hpp"
#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/resources.hpp"
#include "vivace/core/units.hpp"
#include "vivace/engine/output/report.hpp"
#include "vivace/engine/signals.hpp"

namespace vivace::python {
namespace {

namespace nb = nanobind;

/// The classes are Python's own, so that they can be pickled on their way from an actor.
void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
    const auto raise = [](const char* name, std::string_view message) {
        const nb::object text = nb::bytes(message.data(), message.size()).attr("decode")("utf-8", "replace");
        PyErr_SetObject(nb::module_::import_("vivace._errors").attr(name).ptr(), text.ptr());
    };
    try {
        std::rethrow_exception(thrown);
    } catch (const InputError& error) {
        raise("InputError", error.what());
    } catch (const NumericalError& error) {
        raise("NumericalError", error.what());
    } catch (const Error& error) {
        raise("Error", error.what());
    } catch (const std::filesystem::filesystem_error& error) {
        raise("Error", error.what());
    }
}

RunOptions run_options(const Request& request, nb::handle output) {
    RunOptions options{nb::cast<std::filesystem::path>(output.attr("folder"))};
    if (nb::cast<bool>(output.attr("resume"))) options.mode = ResultsFolder::Mode::resume;
    if (nb::cast<bool>(output.attr("force"))) options.mode = ResultsFolder::Mode::force;
    options.max_seconds = nb::cast<std::optional<double>>(output.attr("max_seconds"));
    options.title = title_of(request.text ? request.file.parent_path() / "case.toml" : request.file);
    return options;
}

int run_case(nb::handle given, nb::handle output, nb::handle transport) {
    const Request request(given);
    const RunOptions options = run_options(request, output);
    const std::unique_ptr<Communicator> others = transport.is_none() ? nullptr : communicator_over(transport);
    const Communicator& ranks = others ? *others : serial();

    const nb::gil_scoped_release unlocked;
    const std::vector<int> hosts = all_gather(ranks, ranks.host());
    const auto rank_on_host = static_cast<int>(std::count(hosts.begin(), hosts.begin() + ranks.rank(), ranks.host()));
    const auto ranks_on_host = static_cast<int>(std::ranges::count(hosts, ranks.host()));
    LoadedCase loaded = request.load();
    Log log(ranks.is_root() ? request.log_level() : Log::Level::silent);
    const Context context{request.open_device(loaded, rank_on_host), ranks, log, ranks_on_host};
    StopSignals signals;
    run(loaded, context, options);
    return signals.release();
}

std::pair<std::string, bool> read_case(nb::handle request) {
    LoadedCase loaded = Request(request).load();
    return {json_text(loaded.resolved()), loaded.parameters().gains_from_gpu()};
}

nb::dict example_summaries() {
    nb::dict all;
    for (const auto& [name, summary] : examples()) all[name.c_str()] = summary;
    return all;
}

}  // namespace
}  // namespace vivace::python

NB_MODULE(_core, module) {
    using namespace vivace::python;
    using namespace nanobind::literals;
    nanobind::set_leak_warnings(false);  // a notebook's variables outlive the interpreter's clean-up
    nanobind::register_exception_translator(translate_error);
    module.attr("version") = vivace::build().version;
    module.def("run", run_case, "request"_a, "output"_a, "transport"_a = nanobind::none());
    module.def("request_stop", vivace::StopSignals::request_for_all);
    module.def("read_case", read_case);
    module.def("time_in", vivace::time_in);
    module.def("examples", example_summaries);
    module.def("write_example", vivace::write_example);
    bind_session(module);
}
