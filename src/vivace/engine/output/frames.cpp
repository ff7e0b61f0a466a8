#include "vivace/engine/output/frames.hpp"

#include <fmt/core.h>

#include <bit>
#include <nlohmann/json.hpp>
#include <regex>

#include "vivace/comm/streaming.hpp"
#include "vivace/core/error.hpp"
#include "vivace/engine/output/results_folder.hpp"
#include "vivace/io/files.hpp"
#include "vivace/io/hdf5/hdf5.hpp"

namespace vivace {
namespace {

constexpr auto assembled_name = "fields.vtkhdf";

std::string frame_name(std::size_t frame, int part) { return fmt::format("frames/{:06}-{}.h5", frame, part); }

void require_frame(const std::filesystem::path& path) {
    if (exists(path)) return;
    throw InputError("{} is missing. Put it back and resume, or go on in a new folder with start_from.", path.string());
}

void write_frame_part(const std::filesystem::path& path, double time, const std::vector<Field>& fields, Device device) {
    const auto fill = [&](hdf5::File& file) {
        file.write("time", std::vector{time});
        for (const Field& field : fields) {
            file.write("fields/" + field.name, field.values);
            file.write("boxes/" + field.name, std::bit_cast<std::array<int, 6>>(field.box).data(), {6});
        }
    };
    const auto write = [&](const std::filesystem::path& partial) { hdf5::File::create(partial, fill, device); };
    publish(path, write, Durability::in_cache);
}

}  // namespace

bool Frames::has(const std::string& field) const {
    return std::ranges::find(fields_, field, &FieldInfo::name) != fields_.end();
}

void Frames::add(const Communicator& ranks, ResultsFolder* folder, double time, std::vector<Field> fields) {
    await(ranks);
    const int parts = std::ranges::max(all_gather(ranks, fields.empty() ? 0 : ranks.rank() + 1));
    if (parts == 0) return;
    std::string place;
    on_root(ranks, [&] {
        std::vector<std::string> names(parts);
        for (int part = 0; part < parts; ++part) names[part] = frame_name(times_.size(), part);
        folder->claim(names);
        place = folder->path();
    });
    place = all_gather_text(ranks, place)[0];
    for (const FieldInfo& field : fields) {
        if (!has(field.name)) fields_.push_back(field);
    }
    if (ranks.rank() < parts) {
        const std::filesystem::path path = place + "/" + frame_name(times_.size(), ranks.rank());
        const Device beside = Device::cpu((device_.threads() + 1) / 2);  // the stepping goes on
        writing_ = std::async(std::launch::async, write_frame_part, path, time, std::move(fields), beside);
        cached_.insert(path);
    }
    times_.push_back(time);
    parts_.push_back(parts);
}

void Frames::keep(const Communicator& ranks, double time, const std::vector<Field>& fields) {
    const std::vector<std::size_t> counts = all_gather(ranks, fields.size());
    if (counts[0] == 0) return;
    std::vector<Field>& frame = kept_.emplace_back();
    for (std::size_t i = 0; i < counts[0]; ++i) {
        const Field own = i < fields.size() ? fields[i] : Field();
        const std::vector<Box> boxes = all_gather(ranks, own.box);
        const std::vector<float> parts = join_on_root(ranks, own.values);
        if (!ranks.is_root()) continue;
        Field& whole = frame.emplace_back(Field{own, {}, own.box});
        for (const Box& box : boxes) whole.box = whole.box.enclosing(box);
        whole.values.resize(whole.box.size());
        std::size_t first = 0;
        for (const Box& box : boxes) {
            copy_overlap(box, std::span(parts).subspan(first, box.size()), whole.box, whole.values);
            first += box.size();
        }
        if (!has(own.name)) fields_.push_back(own);
    }
    times_.push_back(time);
}

void Frames::await(const Communicator& ranks) {
    fail_together(ranks, [&] {
        if (writing_.valid()) std::exchange(writing_, {}).get();
    });
}

void Frames::force_to_disk(const Communicator& ranks) {
    await(ranks);
    fail_together(ranks, [&] { vivace::force_to_disk(cached_); });
    cached_.clear();
}

bool Frames::has_parts(const ResultsFolder& folder, std::size_t frame) const {
    for (int part = 0; part < parts_[frame]; ++part) {
        if (!exists(folder.path() / frame_name(frame, part))) return false;
    }
    return true;
}

void Frames::require_files(const ResultsFolder& folder, std::size_t own) const {
    std::size_t assembled = times_.size();
    while (assembled > 0 && has_parts(folder, assembled - 1)) --assembled;
    if (assembled > 0 && !begins_with_steps(folder.path() / assembled_name, std::span(times_).first(assembled))) {
        throw InputError(
            "the frames up to the time {:g} are missing: {} lacks them, and so does {}. Put it back and resume, or go "
            "on in a new folder with start_from.",
            times_[assembled - 1], (folder.path() / assembled_name).string(), (folder.path() / "frames").string());
    }
    const std::regex pattern(R"(frames/[a-z]+-(\d{1,9})\.h5)");
    for (const std::string& name : folder.files()) {
        if (std::smatch match; std::regex_match(name, match, pattern) && std::stoul(match[1]) < own)
            require_frame(folder.path() / name);
    }
}

BoxReader Frames::reader(const ResultsFolder& folder, std::size_t frame, const std::string& field) const {
    if (!has(field)) return nullptr;
    if (!has_parts(folder, frame)) {
        const FieldInfo& info = *std::ranges::find(fields_, field, &FieldInfo::name);
        return step_reader(folder.path() / assembled_name, frame, info, device_);
    }
    std::vector<std::pair<std::filesystem::path, Box>> parts;
    std::shared_ptr<const hdf5::File> lone;  // stays open, which the parts of a thousand ranks could not
    for (int part = 0; part < parts_[frame]; ++part) {
        const std::filesystem::path path = folder.path() / frame_name(frame, part);
        const auto file = std::make_shared<const hdf5::File>(path, device_);
        if (!file->has("boxes/" + field)) continue;
        if (parts_[frame] == 1) lone = file;
        const std::vector<int> ends = file->read<int>("boxes/" + field, 0, 6);
        parts.emplace_back(path, Box{{ends[0], ends[1], ends[2]}, {ends[3], ends[4], ends[5]}});
    }
    if (parts.empty()) return nullptr;
    return [parts, lone, name = "fields/" + field, device = device_](const Box& wanted) {
        std::vector<float> values;
        for (const auto& [path, box] : parts) {
            const Box shared = box.intersection(wanted);
            if (shared.size() == 0) continue;
            const std::size_t first = box.number(shared.first);
            const std::size_t last = box.number(shared.voxel(shared.size() - 1));
            const auto file = lone ? lone : std::make_shared<const hdf5::File>(path, device);
            std::vector<float> stored = file->read<float>(name, first, last + 1 - first);
            if (shared == wanted && stored.size() == wanted.size()) return stored;
            values.resize(wanted.size());
            copy_overlap(box, stored, wanted, values, first);
        }
        values.resize(wanted.size());
        return values;
    };
}

Layer Frames::layer(const ResultsFolder& folder, const std::string& field, std::string label, std::size_t most,
                    const std::function<Layer::Frame(double, const BoxReader&)>& picture) const {
    Layer course{std::move(label), {}};
    for (const std::size_t frame : evenly_spread(times_.size(), most)) {
        if (const BoxReader read = reader(folder, frame, field)) course.frames.push_back(picture(times_[frame], read));
    }
    return course;
}

void Frames::assemble(ResultsFolder& folder, const Geometry& geometry) const {
    const auto fetch = [&](std::size_t frame, std::size_t field) { return reader(folder, frame, fields_[field].name); };
    const auto write = [&](const std::filesystem::path& file) {
        write_vtkhdf(file, geometry, times_, fields_, fetch, device_);
    };
    if (!times_.empty()) folder.publish(assembled_name, write, Durability::on_disk);
    const std::regex part(R"(frames/\d+-\d+\.h5)");
    for (const std::string& name : folder.files()) {
        if (std::regex_match(name, part)) folder.remove(name);
    }
}

Json Frames::save() const {
    Json saved{{"times", times_}, {"parts", parts_}, {"fields", Json::array()}};
    for (const FieldInfo& field : fields_) {
        saved["fields"].push_back(
            {{"name", field.name}, {"unit", field.unit}, {"on_cells", field.on == FieldInfo::On::cells}});
    }
    return saved;
}

void Frames::load(const Json& saved) {
    saved.at("times").get_to(times_);
    saved.at("parts").get_to(parts_);
    fields_.clear();
    for (const Json& field : saved.at("fields")) {
        const auto on = field.at("on_cells") == true ? FieldInfo::On::cells : FieldInfo::On::points;
        fields_.push_back({field.at("name"), field.at("unit"), on});
    }
}

void on_root_reading(const Communicator& ranks, const std::vector<Field>& fields,
                     const std::function<void(const std::vector<BoxReader>&)>& work) {
    struct Request {
        std::size_t field;
        Box box;
    };
    std::vector<std::vector<Box>> boxes(fields.size());
    for (std::size_t i = 0; i < fields.size(); ++i) boxes[i] = all_gather(ranks, fields[i].box);
    const auto answer = [&](const Request& request) {
        const Field& own = fields[request.field];
        const Box shared = own.box.intersection(request.box);
        std::vector<float> values(shared.size());
        copy_overlap(own.box, own.values, shared, values);
        return values;
    };
    on_root_asking<Request>(ranks, answer, [&](const auto& ask) {
        std::vector<BoxReader> readers(fields.size());
        for (std::size_t i = 0; i < fields.size(); ++i) {
            readers[i] = [&, i](const Box& wanted) {
                std::vector<std::vector<float>> parts = ask({i, wanted});
                if (boxes[i][0].intersection(wanted) == wanted) return std::move(parts[0]);
                std::vector<float> values(wanted.size());
                for (int rank = 0; rank < ranks.size(); ++rank)
                    copy_overlap(boxes[i][rank].intersection(wanted), parts[rank], wanted, values);
                return values;
            };
        }
        work(readers);
    });
}

}  // namespace vivace
