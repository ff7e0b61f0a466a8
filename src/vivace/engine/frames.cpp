#include "vivace/engine/frames.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "vivace/engine/results_folder.hpp"
#include "vivace/io/hdf5.hpp"

namespace vivace {
namespace {

std::string frame_name(std::size_t frame) { return fmt::format("frames/{:06}.h5", frame); }

}  // namespace

bool Frames::has(const std::string& field) const {
    return std::ranges::find(fields_, field, &FieldInfo::name) != fields_.end();
}

void Frames::add(ResultsFolder& folder, double time, const std::vector<Field>& fields) {
    folder.publish(frame_name(times_.size()), [&](const std::filesystem::path& path) {
        hdf5::File::create(path, [&](hdf5::File& file) {
            file.write("time", std::vector{time});
            for (const Field& field : fields) file.write("fields/" + field.name, field.values);
        });
    });
    times_.push_back(time);
    for (const FieldInfo& field : fields) {
        if (!has(field.name)) fields_.push_back(field);
    }
}

std::vector<float> Frames::read(const ResultsFolder& folder, std::size_t frame, const std::string& field) const {
    const std::filesystem::path path = folder.path() / frame_name(frame);
    if (!has(field)) return {};
    const hdf5::File file(path);
    return file.has("fields/" + field) ? file.read<float>("fields/" + field) : std::vector<float>();
}

std::vector<std::size_t> Frames::spread(std::size_t count) const {
    std::vector<std::size_t> chosen;
    if (times_.empty()) return chosen;
    const std::size_t last = times_.size() - 1;
    for (std::size_t frame = 0; frame < last; frame += (last + count - 2) / (count - 1)) chosen.push_back(frame);
    chosen.push_back(last);
    return chosen;
}

void Frames::assemble(ResultsFolder& folder, const Geometry& geometry) const {
    std::size_t end = times_.size();
    while (std::filesystem::exists(folder.path() / frame_name(end))) ++end;
    while (end > times_.size()) folder.remove(frame_name(--end));
    if (times_.empty()) return;
    folder.publish("fields.vtkhdf", [&](const std::filesystem::path& file) {
        write_vtkhdf(file, geometry, times_, fields_,
                     [&](std::size_t frame, std::size_t field) { return read(folder, frame, fields_[field].name); });
    });
}

Json Frames::save() const {
    Json saved{{"times", times_}, {"fields", Json::array()}};
    for (const FieldInfo& field : fields_) {
        saved["fields"].push_back({{"name", field.name},
                                   {"unit", field.unit},
                                   {"on_cells", field.on == FieldInfo::On::cells},
                                   {"components", field.components}});
    }
    return saved;
}

void Frames::load(const Json& saved) {
    saved.at("times").get_to(times_);
    fields_.clear();
    for (const Json& field : saved.at("fields")) {
        const auto on = field.at("on_cells") == true ? FieldInfo::On::cells : FieldInfo::On::points;
        fields_.push_back({field.at("name"), field.at("unit"), on, field.at("components")});
    }
}

}  // namespace vivace
