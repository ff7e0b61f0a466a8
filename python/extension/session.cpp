// A simulation that Python steps, and its state as DLPack arrays.

#include "session.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include "request.hpp"
#include "result.hpp"
#include "vivace/core/json_text.hpp"
#include "vivace/engine/plugins/plugin.hpp"
#include "vivace/engine/session.hpp"

namespace vivace::python {
namespace {

namespace nb = nanobind;

using Exported = nb::ndarray<nb::array_api, nb::ro>;

/// The array owns a share of its memory, so it may outlive the simulation.
Exported exported(const StateArray& array) {
    using Code = nb::dlpack::dtype_code;
    const Code code = array.type.kind == NumberType::Kind::real      ? Code::Float
                      : array.type.kind == NumberType::Kind::integer ? Code::Int
                                                                     : Code::UInt;
    const nb::capsule owner(new Memory(array.memory), [](void* share) noexcept { delete static_cast<Memory*>(share); });
    const Device device = array.memory.device();
    return {static_cast<const std::byte*>(array.memory.data()) + array.first * array.type.bytes,
            array.shape.size(),
            array.shape.data(),
            owner,
            array.strides.data(),
            {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * array.type.bytes), 1},
            device.is_gpu() ? nb::device::cuda::value : nb::device::cpu::value,
            device.is_gpu() ? std::stoi(device.name().substr(sizeof "cuda")) : 0};
}

class BoundSession {
public:
    BoundSession(const Request& request, LoadedCase&& loaded)
        : log_(request.log_level()), plugins_(request.plugins), session_(started(request, std::move(loaded), log_)) {}
    explicit BoundSession(BoundSession& original)
        : log_(original.log_.level()), plugins_(original.plugins_), session_(original.session_, log_) {}

    const Session& session() const { return session_; }
    Device device() const { return session_.context().device; }
    const std::vector<std::string>& warnings() const { return log_.warnings(); }

    /// Calls `work(session)` without the GIL. Other libraries may have chosen another GPU for this thread, and may
    /// read our arrays on streams of their own, so the card is chosen again, and is idle before and after.
    template <class Work> auto use(const Work& work) {
        const nb::gil_scoped_release unlocked;
        Device::open(device().name(), device().threads()).synchronize();
        allow_plugins(plugins_);
        auto result = work(session_);
        device().synchronize();
        return result;
    }

private:
    static Session started(const Request& request, LoadedCase&& loaded, Log& log) {
        const Context context = request.context_for(loaded, log);
        return {std::move(loaded), context};
    }

    Log log_;
    bool plugins_;
    Session session_;
};

}  // namespace

void bind_session(nb::module_& module) {
    nb::class_<BoundSession>(module, "Session")
        .def("__init__",
             [](BoundSession* self, const Request& request, nb::handle more) {
                 const Settings settings = settings_of(more);
                 const nb::gil_scoped_release unlocked;
                 new (self) BoundSession(request, request.load(settings));
             })
        .def_prop_ro("time", [](const BoundSession& self) { return self.session().simulation().time(); })
        .def_prop_ro("steps", [](const BoundSession& self) { return self.session().simulation().steps(); })
        .def_prop_ro("end", [](const BoundSession& self) { return self.session().loop().end(); })
        .def_prop_ro("unit", [](const BoundSession& self) { return self.session().loop().time_unit(); })
        .def_prop_ro("device", [](const BoundSession& self) { return self.device().name(); })
        .def_prop_ro("warnings", &BoundSession::warnings)
        .def("advance", [](BoundSession& self,
                           double until) { return self.use([&](Session& session) { return session.advance(until); }); })
        .def("change",
             [](BoundSession& self, nb::handle given) {
                 const Settings settings = settings_of(given);
                 self.use([&](Session& session) {
                     session.change(settings);
                     return true;
                 });
             })
        .def(
            "copy",
            [](BoundSession& self) { return self.use([&](Session&) { return std::make_unique<BoundSession>(self); }); })
        .def("case", [](const BoundSession& self) { return json_text(self.session().resolved(), -1); })
        .def("result",
             [](BoundSession& self) {
                 return self.use([](Session& session) { return Delivery{session.result(), session.resolved()}; });
             })
        .def("observe",
             [](BoundSession& self) {
                 return self.use([](Session& session) { return session.simulation().observe(); });
             })
        .def("state_hash",
             [](BoundSession& self) {
                 return self.use([](Session& session) {
                     return state_hash(session.simulation(), serial(), session.context().device);
                 });
             })
        .def("arrays", [](BoundSession& self) {
            nb::dict arrays;
            for (const StateArray& array : self.use([](Session& session) { return session.simulation().arrays(); }))
                arrays[array.name.c_str()] = exported(array);
            return arrays;
        });
}

}  // namespace vivace::python
