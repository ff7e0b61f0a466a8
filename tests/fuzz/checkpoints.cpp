// Checksums would turn away nearly everything that a fuzzer makes, so these targets put them right. The bytes of the
// HDF5 container are left alone: reading them is that library's work.

#include <nlohmann/json.hpp>

#include "fuzz/targets.hpp"
#include "vivace/core/json_text.hpp"
#include "vivace/engine/state/checkpoint.hpp"
#include "vivace/io/files.hpp"
#include "vivace/io/hdf5/hdf5.hpp"

namespace vivace::test {
namespace {

namespace fs = std::filesystem;

/// Rows that come and go, with two numbers each, and a value as the models read theirs.
struct SampleState final : Stateful {
    void state(Archive& archive) override {
        Json clock;
        archive.value("clock", clock);
        steps = clock.at("steps");
        ids = archive.stored_ids("cells");
        archive.table("cells", ids);
        archive.array("size", sizes, 2);
    }
    std::uint64_t steps = 0;
    std::vector<std::uint64_t> ids;
    std::vector<double> sizes;
};

/// Bytes 0 to 2 are the number of ids, and of the array's rows and columns. The ids follow, and then the value.
std::string write_sample_shard(std::string_view bytes, const fs::path& folder) {
    const auto next = [&]() -> std::size_t {
        const std::string_view byte = bytes.substr(0, 1);
        bytes.remove_prefix(byte.size());
        return byte.empty() ? 0 : byte[0] & 15;
    };
    std::vector<std::uint64_t> ids(next());
    const hdf5::Shape shape{next(), next()};
    for (std::uint64_t& id : ids) id = next();
    const fs::path shard = folder / "state-1-0.h5";
    fs::remove(shard);
    hdf5::File::create(shard, [&](hdf5::File& file) {
        file.write("ids/cells", ids);
        file.write("tables/cells/size", std::vector<double>(shape[0] * shape[1]).data(), shape);
        file.write("values/clock", std::vector<std::uint8_t>(bytes.begin(), bytes.end()));
    });
    return checksum(shard);
}

std::string sound_shard() {
    std::string bytes = "\3\3\2\7\1\4";
    Json::to_cbor({{"steps", 12}, {"rows", {0.5, "a", {true, nullptr}}}}, bytes);
    return bytes;
}

void resume_from(const std::string& text, const std::string& sum, const fs::path& folder) {
    Json manifest = parse_json(text);
    if (manifest.is_object()) {
        if (manifest["checksums"] == Json::array({"sum"})) manifest["checksums"][0] = sum;
        manifest.erase("seal");
        manifest["seal"] = checksum_of_bytes(manifest.dump());
    }
    fs::remove(folder / "manifest.json");
    write_file(folder / "manifest.json", manifest.is_object() ? manifest.dump() : text);
    const SoundCheckpoint checkpoint(folder, serial());
    const Json about = checkpoint.manifest();  // of which a run reads these
    std::ignore = std::tuple(about.value("task", ""), about.value("solve_seconds", 0.0),
                             about.value("warnings", std::vector<std::string>()));
    SampleState subject;
    checkpoint.restore(subject, serial());
}

constexpr const char* sound_manifest =
    R"({"format":1,"generation":1,"checksums":["sum"],"task":"a b","solve_seconds":0.5,"warnings":["c"],"case":{}})";

}  // namespace

FuzzTarget manifest_target() {
    const auto read = [](std::string_view bytes, const fs::path& folder) {
        const fs::path shard = folder / "state-1-0.h5";
        resume_from(std::string(bytes), exists(shard) ? checksum(shard) : write_sample_shard(sound_shard(), folder),
                    folder);
    };
    return {read, {sound_manifest}};
}

FuzzTarget shard_target() {
    const auto read = [](std::string_view bytes, const fs::path& folder) {
        resume_from(sound_manifest, write_sample_shard(bytes, folder), folder);
    };
    return {read, {sound_shard()}};
}

}  // namespace vivace::test
