#include "vivace/engine/checkpoint.hpp"

#include <cstring>
#include <nlohmann/json.hpp>
#include <regex>

#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"
#include "vivace/io/files.hpp"

namespace vivace {
namespace {

namespace fs = std::filesystem;

constexpr const char* manifest_name = "manifest.json";

class ShardWriter final : public Archive {
public:
    ShardWriter(hdf5::File& file, bool stores_values) : file_(file), stores_values_(stores_values) {}
    Purpose purpose() const override { return Purpose::save; }

private:
    void exchange_value(const std::string& name, Json& value, bool /*hashed*/) override {
        if (stores_values_) file_.write("values/" + name, Json::to_cbor(value));  // CBOR keeps every bit, and NaN
    }
    void begin_table(const std::string& name) override { file_.write("ids/" + name, ids().data(), {ids().size()}); }
    void exchange_array(const std::string& name, NumberType type, void* data, std::size_t width) override {
        file_.add_array("tables/" + name, type, {ids().size(), width});
        file_.write_part("tables/" + name, type, data, 0, ids().size());
    }

    hdf5::File& file_;
    bool stores_values_;
};

class ShardReader final : public Archive {
public:
    ShardReader(std::vector<fs::path> shards, Purpose purpose, const Communicator& ranks)
        : shards_(std::move(shards)), purpose_(purpose), ranks_(ranks) {}
    Purpose purpose() const override { return purpose_; }

    std::vector<std::uint64_t> stored_ids(const std::string& table) const override {
        std::vector<std::uint64_t> share;
        for (std::size_t shard = ranks_.rank(); shard < shards_.size(); shard += ranks_.size()) {
            const auto stored = hdf5::File(shards_[shard]).read<std::uint64_t>("ids/" + table);
            share.insert(share.end(), stored.begin(), stored.end());
        }
        return share;
    }

private:
    /// The rows that this rank takes from one shard.
    struct Source {
        std::size_t shard;
        std::size_t stored_rows;
        std::vector<std::pair<std::size_t, std::size_t>> from_to;
    };

    void exchange_value(const std::string& name, Json& value, bool /*hashed*/) override {
        value = Json::from_cbor(hdf5::File(shards_[0]).read<std::uint8_t>("values/" + name));
    }

    void begin_table(const std::string& name) override {
        using Row = std::pair<std::uint64_t, std::size_t>;
        const auto by_id = [](std::span<const std::uint64_t> ids) {
            std::vector<Row> rows(ids.size());
            for (std::size_t row = 0; row < ids.size(); ++row) rows[row] = {ids[row], row};
            std::sort(rows.begin(), rows.end());
            return rows;
        };
        const std::vector<Row> wanted = by_id(ids());
        std::size_t found = 0;
        sources_.clear();
        for (std::size_t shard = 0; shard < shards_.size() && found < wanted.size(); ++shard) {
            const auto stored = hdf5::File(shards_[shard]).read<std::uint64_t>("ids/" + name);
            Source source{shard, stored.size(), {}};
            auto next = wanted.begin();
            for (const auto& [id, row] : by_id(stored)) {
                while (next != wanted.end() && next->first < id) ++next;
                if (next != wanted.end() && next->first == id) source.from_to.emplace_back(row, (next++)->second);
            }
            found += source.from_to.size();
            if (!source.from_to.empty()) sources_.push_back(std::move(source));
        }
        if (found != wanted.size()) {
            throw InputError("{} holds no state for some of this case's {}; it was made on another mesh or grid.",
                             shards_[0].parent_path().string(), name);
        }
    }

    void exchange_array(const std::string& name, NumberType type, void* data, std::size_t width) override {
        const std::size_t row_bytes = width * type.bytes;
        for (const Source& source : sources_) {
            const hdf5::File file(shards_[source.shard]);
            if (file.size("tables/" + name) != source.stored_rows * width) {
                throw InputError("{} of {} has another shape than this case's.", name, shards_[source.shard].string());
            }
            std::vector<char> stored(source.stored_rows * row_bytes);
            file.read("tables/" + name, type, stored.data());
            for (const auto& [from, to] : source.from_to) {
                std::memcpy(static_cast<char*>(data) + to * row_bytes, &stored[from * row_bytes], row_bytes);
            }
        }
    }

    std::vector<fs::path> shards_;
    Purpose purpose_;
    const Communicator& ranks_;
    std::vector<Source> sources_;
};

std::string shard_name(int generation, int rank) { return fmt::format("state-{}-{}.h5", generation, rank); }

void remove_other_generations(const fs::path& folder, int generation) {
    const std::regex shard(R"(\.?state-(\d+)-\d+\.h5(\.part)?)");
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        const std::string name = entry.path().filename();
        std::smatch match;
        if (std::regex_match(name, match, shard) && match[1] != std::to_string(generation)) fs::remove(entry);
    }
}

}  // namespace

bool has_checkpoint(const fs::path& folder) { return fs::exists(folder / manifest_name); }

void remove_checkpoint(const fs::path& folder) {
    if (!fs::is_directory(folder)) return;
    fs::remove(folder / manifest_name);
    remove_other_generations(folder, 0);
}

void write_checkpoint(const fs::path& folder, Stateful& subject, const Json& about, const Communicator& ranks) {
    int generation = 0;
    on_root(ranks, [&] {
        fs::create_directories(folder);
        generation = has_checkpoint(folder) ? read_manifest(folder)["generation"].get<int>() + 1 : 1;
    });
    generation = all_gather(ranks, generation)[0];

    std::string sum;
    fail_together(ranks, [&] {
        publish(folder / shard_name(generation, ranks.rank()), [&](const fs::path& shard) {
            hdf5::File::create(shard, [&](hdf5::File& file) {
                ShardWriter writer(file, ranks.is_root());
                subject.state(writer);
            });
            sum = checksum(shard);
        });
    });
    const std::vector<std::string> sums = all_gather_text(ranks, sum);

    on_root(ranks, [&] {
        Json manifest{{"format", checkpoint_format}, {"generation", generation}, {"checksums", sums}};
        manifest.update(about);
        publish(folder / manifest_name, [&](const fs::path& file) { write_file(file, manifest.dump(1)); });
        remove_other_generations(folder, generation);
    });
}

Json read_manifest(const fs::path& folder) {
    if (!has_checkpoint(folder)) throw InputError("there is no checkpoint in {}.", folder.string());
    const fs::path file = folder / manifest_name;
    Json manifest = Json::parse(read_file(file), nullptr, false);
    const bool versioned = manifest.is_object() && manifest["format"].is_number_integer();
    if (versioned && manifest["format"] > checkpoint_format) {
        throw InputError("{} has format {}, from a later release of Vivace; this one reads up to {}.", file.string(),
                         manifest["format"].dump(), checkpoint_format);
    }
    if (!versioned || !manifest["generation"].is_number_integer() || !manifest["checksums"].is_array() ||
        manifest["checksums"].empty()) {
        throw InputError("{} is damaged.", file.string());
    }
    return manifest;
}

void read_checkpoint(const fs::path& folder, Stateful& subject, Archive::Purpose purpose, const Communicator& ranks) {
    const Json manifest = read_manifest(folder);
    std::vector<fs::path> shards;
    fail_together(ranks, [&] {
        for (int shard = 0; shard < std::ssize(manifest["checksums"]); ++shard) {
            shards.push_back(folder / shard_name(manifest["generation"], shard));
            if (shard % ranks.size() == ranks.rank() && checksum(shards.back()) != manifest["checksums"][shard]) {
                throw InputError("{} is damaged: its checksum is not the one in the manifest.", shards.back().string());
            }
        }
    });
    ShardReader reader(std::move(shards), purpose, ranks);
    fail_together(ranks, [&] { subject.state(reader); });
}

}  // namespace vivace
