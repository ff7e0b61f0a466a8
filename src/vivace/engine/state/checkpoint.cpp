#include "vivace/engine/state/checkpoint.hpp"

#include <nlohmann/json.hpp>
#include <regex>

#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/json_text.hpp"
#include "vivace/engine/state/shards.hpp"
#include "vivace/io/files.hpp"

namespace vivace {
namespace {

namespace fs = std::filesystem;

constexpr const char* manifest_name = "manifest.json";
constexpr const char* previous_name = "previous.json";

std::string shard_name(int generation, int rank) { return fmt::format("state-{}-{}.h5", generation, rank); }

/// Each shard in a folder, finished or not, with its generation.
std::vector<std::pair<fs::path, int>> shards_in(const fs::path& folder) {
    const std::regex pattern(R"(\.?state-(\d{1,9})-\d+\.h5(\.part)?)");
    std::vector<std::pair<fs::path, int>> shards;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        const std::string name = entry.path().filename();
        if (std::smatch match; std::regex_match(name, match, pattern)) shards.emplace_back(entry, std::stoi(match[1]));
    }
    return shards;
}

std::string seal_of(Json manifest) {
    manifest.erase("seal");
    return checksum_of_bytes(manifest.dump());
}

/// A seal shows that nothing was changed by accident, but anyone can make one.
bool is_well_formed(const Json& manifest) {
    const auto is_texts = [](const Json& list) {
        return list.is_array() && std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_string));
    };
    const Json generation = manifest.value("generation", Json());
    const Json checksums = manifest.value("checksums", Json());
    return generation.is_number_integer() && generation > 0 && generation < 999'999'999 && is_texts(checksums) &&
           !checksums.empty() && is_texts(manifest.value("warnings", Json::array())) &&
           manifest.value("task", Json("")).is_string() && manifest.value("solve_seconds", Json(0)).is_number() &&
           manifest.value("case", Json::object()).is_object() &&
           manifest.value("revision", Json(0)).is_number_integer() &&
           manifest.value("changes_made", Json(0)).is_number_integer();
}

bool is_versioned(const Json& manifest) {
    return manifest.is_object() && manifest.value("format", Json()).is_number_integer();
}

void require_known_format(const fs::path& file, const Json& manifest) {
    if (!is_versioned(manifest) || manifest["format"] <= checkpoint_format) return;
    throw InputError("{} has format {}, from a later release of Vivace; this one reads up to {}.", file.string(),
                     manifest["format"].dump(), checkpoint_format);
}

Json manifest_at(const fs::path& file) {
    Json manifest = parse_json(read_file(file));
    require_known_format(file, manifest);
    if (!is_versioned(manifest) || manifest.value("seal", Json()) != seal_of(manifest) || !is_well_formed(manifest))
        throw InputError("{} is damaged.", file.string());
    return manifest;
}

/// 0 for a manifest that is missing or damaged.
int generation_at(const fs::path& file) {
    try {
        return manifest_at(file).at("generation");
    } catch (const InputError&) {
        return 0;
    }
}

std::vector<fs::path> shards_named_by(const fs::path& file, const Json& manifest) {
    std::vector<fs::path> shards(manifest.at("checksums").size());
    for (int shard = 0; shard < std::ssize(shards); ++shard)
        shards[shard] = file.parent_path() / shard_name(manifest.at("generation"), shard);
    return shards;
}

void verify_shards(const fs::path& file, const Communicator& ranks) {
    fail_together(ranks, [&] {
        const Json manifest = manifest_at(file);
        const std::vector<fs::path> shards = shards_named_by(file, manifest);
        for (std::size_t shard = ranks.rank(); shard < shards.size(); shard += ranks.size()) {
            if (checksum(shards[shard]) == manifest["checksums"][shard].get<std::string>()) continue;
            throw InputError("{} is damaged: its checksum is not the one in the manifest.", shards[shard].string());
        }
    });
}

void restore_from(const fs::path& file, Stateful& subject, Archive::Purpose purpose, const Communicator& ranks) {
    fail_together(ranks, [&] { read_shards(shards_named_by(file, manifest_at(file)), subject, purpose, ranks); });
}

}  // namespace

bool has_checkpoint(const fs::path& folder) {
    return fs::exists(folder / manifest_name) || fs::exists(folder / previous_name);
}

fs::path checkpoint_in(const fs::path& folder) { return has_checkpoint(folder) ? folder : folder / "checkpoint"; }

void remove_checkpoint(const fs::path& folder) {
    if (!fs::is_directory(folder)) return;
    for (const char* name : {previous_name, manifest_name}) {
        fs::remove(folder / name);
        fs::remove(partial_name(folder / name));
    }
    for (const auto& [shard, generation] : shards_in(folder)) fs::remove(shard);
}

std::string write_checkpoint(const fs::path& folder, Stateful& subject, const Json& about, const Communicator& ranks,
                             Device device) {
    const auto remove_unnamed = [&] {
        const std::array kept{generation_at(folder / manifest_name), generation_at(folder / previous_name)};
        for (const auto& [shard, generation] : shards_in(folder)) {
            if (std::ranges::count(kept, generation) == 0) fs::remove(shard);
        }
        return std::ranges::max(kept);
    };
    int generation = 0;
    on_root(ranks, [&] {
        fs::create_directories(folder);
        generation = remove_unnamed() + 1;
    });
    generation = all_gather(ranks, generation)[0];

    std::string sum;
    std::optional<StateHash> hash;
    fail_together(ranks, [&] {
        publish(folder / shard_name(generation, ranks.rank()), [&](const fs::path& shard) {
            hash.emplace(write_shard(shard, subject, ranks, device));
            sum = checksum(shard);
        });
    });
    const std::vector<std::string> sums = all_gather_text(ranks, sum);
    std::string digits = hash.value().digits();

    on_root(ranks, [&] {
        const auto write = [&](const char* name, const std::string& text) {
            publish(folder / name, [&](const fs::path& file) { write_file(file, text); });
        };
        Json manifest{
            {"format", checkpoint_format}, {"generation", generation}, {"checksums", sums}, {"state_hash", digits}};
        manifest.update(about);
        manifest["seal"] = seal_of(parse_json(json_text(manifest)));  // as it will be read
        if (generation_at(folder / manifest_name) > 0) write(previous_name, read_file(folder / manifest_name));
        write(manifest_name, json_text(manifest));
        remove_unnamed();
    });
    return digits;
}

Json read_manifest(const fs::path& folder) {
    if (!has_checkpoint(folder)) throw InputError("there is no checkpoint in {}.", folder.string());
    return manifest_at(folder / manifest_name);
}

void read_checkpoint(const fs::path& folder, Stateful& subject, Archive::Purpose purpose, const Communicator& ranks) {
    verify_shards(folder / manifest_name, ranks);
    restore_from(folder / manifest_name, subject, purpose, ranks);
}

SoundCheckpoint::SoundCheckpoint(fs::path folder, const Communicator& ranks) : folder_(std::move(folder)) {
    on_root(ranks, [&] {  // first, or a later release's work would be taken for damage, and discarded
        for (const fs::path& file : {folder_ / manifest_name, folder_ / previous_name}) {
            if (fs::exists(file)) require_known_format(file, parse_json(read_file(file)));
        }
    });
    try {
        verify_shards(folder_ / manifest_name, ranks);
        return;
    } catch (const InputError& error) {
        damage_ = error.what();
    }
    try {
        verify_shards(folder_ / previous_name, ranks);
    } catch (const InputError&) {
        throw InputError("{} No earlier checkpoint is whole. Use --force to start again.", damage_);
    }
}

Json SoundCheckpoint::manifest() const {
    return manifest_at(folder_ / (damage_.empty() ? manifest_name : previous_name));
}

void SoundCheckpoint::restore(Stateful& subject, const Communicator& ranks) const {
    restore_from(folder_ / (damage_.empty() ? manifest_name : previous_name), subject, Archive::Purpose::resume, ranks);
}

void SoundCheckpoint::discard_damaged() const {
    if (!damage_.empty()) fs::rename(folder_ / previous_name, folder_ / manifest_name);
}

}  // namespace vivace
