// A simulation that Python steps, and its state as DLPack arrays.

#include "session.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "request.hpp"
#include "vivace/engine/run/session.hpp"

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
    explicit BoundSession(const Request& request) : BoundSession(request, request.load()) {}

    const Timeline& timeline() const { return session_.timeline(); }
    Device device() const { return session_.context().device; }
    const std::vector<std::string>& warnings() const { return log_.warnings(); }

    /// Calls `work(session)` without the GIL. Other libraries may have chosen another GPU for this thread, and may
    /// read our arrays on streams of their own, so the card is chosen again, and is idle before and after.
    template <class Work> auto use(const Work& work) {
        const nb::gil_scoped_release unlocked;
        Device::open(device().name(), device().threads()).synchronize();
        auto result = work(session_);
        device().synchronize();
        return result;
    }

private:
    BoundSession(const Request& request, LoadedCase loaded)
        : BoundSession(request, request.open_device(loaded), std::move(loaded)) {}
    BoundSession(const Request& request, Device device, LoadedCase&& loaded)
        : log_(request.log_level()), session_(std::move(loaded), {device, serial(), log_}) {}

    Log log_;
    Session session_;
};

}  // namespace

void bind_session(nb::module_& module) {
    nb::class_<BoundSession>(module, "Session")
        .def("__init__",
             [](BoundSession* self, nb::handle given) {
                 const Request request(given);
                 const nb::gil_scoped_release unlocked;
                 new (self) BoundSession(request);
             })
        .def_prop_ro("time", [](const BoundSession& self) { return self.timeline().simulation->time(); })
        .def_prop_ro("steps", [](const BoundSession& self) { return self.timeline().simulation->steps(); })
        .def_prop_ro("end", [](const BoundSession& self) { return self.timeline().end; })
        .def_prop_ro("unit", [](const BoundSession& self) { return self.timeline().unit; })
        .def_prop_ro("device", [](const BoundSession& self) { return self.device().name(); })
        .def_prop_ro("warnings", &BoundSession::warnings)
        .def("advance", [](BoundSession& self,
                           double until) { return self.use([&](Session& session) { return session.advance(until); }); })
        .def("observe",
             [](BoundSession& self) {
                 return self.use([](Session& session) { return session.timeline().simulation->observe(); });
             })
        .def("state_hash",
             [](BoundSession& self) {
                 return self.use([](Session& session) {
                     return state_hash(*session.timeline().simulation, serial(), session.context().device);
                 });
             })
        .def("arrays", [](BoundSession& self) {
            nb::dict arrays;
            for (const StateArray& array :
                 self.use([](Session& session) { return session.timeline().simulation->arrays(); }))
                arrays[array.name.c_str()] = exported(array);
            return arrays;
        });
}

}  // namespace vivace::python
