// A result in memory. Its arrays are lent, and keep it alive.

#include "result.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "vivace/core/json_text.hpp"
#include "vivace/engine/output/report.hpp"

namespace vivace::python {
namespace {

namespace nb = nanobind;

/// Voxels are indexed [z, y, x].
nb::dict lent_fields(const std::vector<Field>& fields, const Geometry& geometry, nb::handle owner) {
    nb::dict arrays;
    for (const Field& field : fields) {
        std::vector<std::size_t> shape{static_cast<std::size_t>(field.box.length(0))};
        const auto* image = std::get_if<ImageGrid>(&geometry);
        for (int axis = 1; image != nullptr && axis < 3 && image->cells[axis] > 0; ++axis)
            shape.insert(shape.begin(), field.box.length(axis));
        arrays[field.name.c_str()] =
            nb::ndarray<nb::numpy, const float>(field.values.data(), shape.size(), shape.data(), owner);
    }
    return arrays;
}

nb::dict columns_of(const Series& series) {
    nb::dict columns;
    for (const std::string& name : series.columns) columns[name.c_str()] = series.column(name);
    return columns;
}

}  // namespace

void bind_delivery(nb::module_& module) {
    nb::class_<Delivery>(module, "Delivery")
        .def("summary", [](const Delivery& self) { return json_text(self.result.summary, -1); })
        .def("case", [](const Delivery& self) { return json_text(self.resolved, -1); })
        .def("report", [](const Delivery& self) { return json_text(page_data(self.result.outcome), -1); })
        .def("series", [](const Delivery& self) { return columns_of(self.result.recording.series); })
        .def("tables",
             [](const Delivery& self) {
                 nb::dict tables;
                 for (const auto& [name, table] : self.result.outcome.tables) {
                     const Series* numbers = std::get_if<Series>(&table);
                     tables[name.c_str()] =
                         numbers != nullptr ? columns_of(*numbers) : nb::cast(std::get<std::string>(table));
                 }
                 return tables;
             })
        .def("times", [](const Delivery& self) { return self.result.recording.frames.times(); })
        .def("frames",
             [](const Delivery& self) {
                 nb::list frames;
                 for (const std::vector<Field>& frame : self.result.recording.frames.kept())
                     frames.append(lent_fields(frame, self.result.geometry, nb::find(self)));
                 return frames;
             })
        .def("maps", [](const Delivery& self) {
            return lent_fields(self.result.outcome.maps, self.result.geometry, nb::find(self));
        });
}

}  // namespace vivace::python
