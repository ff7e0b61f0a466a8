// vivace._core: the engine, as the Python package uses it. _core.pyi says what each function does.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "request.hpp"
#include "result.hpp"
#include "session.hpp"
#include "transport.hpp"
#include "vivace/catalog/examples.hpp"
#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/resources.hpp"
#include "vivace/core/units.hpp"
#include "vivace/engine/context/stop_token.hpp"
#include "vivace/engine/output/report.hpp"
#include "vivace/engine/run.hpp"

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

FolderOptions folder_options(const Request& request, nb::handle output) {
    FolderOptions options{.out = nb::cast<std::filesystem::path>(output.attr("folder")), .title = request.title};
    if (nb::cast<bool>(output.attr("resume"))) options.mode = ResultsFolder::Mode::resume;
    if (nb::cast<bool>(output.attr("force"))) options.mode = ResultsFolder::Mode::force;
    return options;
}

int run_case(nb::handle given, nb::handle output, nb::handle transport, const std::optional<StopToken>& token) {
    const Request request(given);
    const FolderOptions folder = folder_options(request, output);
    const StopToken stop = token.value_or(StopToken());
    if (const auto seconds = nb::cast<std::optional<double>>(output.attr("max_seconds"))) stop.request_after(*seconds);
    const std::unique_ptr<Communicator> others = transport.is_none() ? nullptr : communicator_over(transport);
    const Communicator& ranks = others ? *others : serial();

    const nb::gil_scoped_release unlocked;
    const std::vector<int> hosts = all_gather(ranks, ranks.host());
    const auto rank_on_host = static_cast<int>(std::count(hosts.begin(), hosts.begin() + ranks.rank(), ranks.host()));
    LoadedCase loaded = request.load();
    Log log(ranks.is_root() ? request.log_level() : Log::Level::silent);
    StopSignals signals(stop);
    run(loaded,
        {.device = loaded.open_device(request.device, request.threads, rank_on_host),
         .ranks = ranks,
         .log = log,
         .ranks_on_host = static_cast<int>(std::ranges::count(hosts, ranks.host())),
         .stop = stop},
        folder);
    return signals.release();
}

std::pair<Delivery, int> run_in_memory(const Request& request, nb::handle more) {
    const Settings settings = settings_of(more);
    const nb::gil_scoped_release unlocked;
    LoadedCase loaded = request.load(settings);
    Log log(request.log_level());
    const Context context = request.context_for(loaded, log);
    StopSignals signals(context.stop);
    Delivery delivery{run(loaded, context), loaded.resolved()};
    return {std::move(delivery), signals.release()};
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
    nb::class_<vivace::StopToken>(module, "StopToken")
        .def(nb::init())
        .def("request", [](const vivace::StopToken& self) { self.request(); });
    bind_delivery(module);
    nb::class_<Request>(module, "Model")
        .def(nb::init<nb::handle>())
        .def("check", [](const Request& self) { self.load(); })
        .def("run", run_in_memory);
    module.def("run", run_case, "request"_a, "output"_a, "transport"_a = nb::none(), "stop"_a = nb::none());
    module.def("read_case", read_case);
    module.def("time_in", vivace::time_in);
    module.def("examples", example_summaries);
    module.def("write_example", vivace::write_example);
    bind_session(module);
}
