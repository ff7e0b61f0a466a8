#include "vivace/engine/context/input_cache.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "vivace/comm/collectives.hpp"

namespace vivace {

namespace fs = std::filesystem;

/// What tells that a file has been replaced.
struct FileStamp {
    fs::path file;
    fs::file_time_type written;
    std::uintmax_t bytes;

    explicit FileStamp(fs::path path) : file(std::move(path)) {
        std::error_code absent;
        written = fs::last_write_time(file, absent);
        bytes = fs::file_size(file, absent);
    }
    bool operator==(const FileStamp&) const = default;
    bool is_current() const { return *this == FileStamp(file); }
};

namespace {

constexpr int most_of_a_type = 4;

/// Its folder counts too, since a reader may look for other files beside it.
void add_stamps(const fs::path& file, std::vector<FileStamp>& stamps) {
    stamps.emplace_back(file);
    stamps.emplace_back(file.parent_path());
}

void add_stamps_of_paths(const Json& key, std::vector<FileStamp>& stamps) {
    if (key.is_string() && key.get_ref<const std::string&>().starts_with('/'))
        add_stamps(key.get<std::string>(), stamps);
    if (!key.is_structured()) return;
    for (const Json& item : key) add_stamps_of_paths(item, stamps);
}

}  // namespace

struct InputCache::Entry {
    std::type_index type;
    std::string key;
    std::vector<FileStamp> stamps = {};
    Value value = nullptr;
    Files files = {};
    std::vector<std::string> warnings = {};
};

std::shared_ptr<const InputCache::Entry> InputCache::find(std::type_index type, const std::string& key) {
    const std::lock_guard lock(mutex_);
    const auto matches = [&](const auto& entry) { return entry->type == type && entry->key == key; };
    const auto found = std::ranges::find_if(entries_, matches);
    if (found != entries_.end() && std::ranges::all_of((*found)->stamps, &FileStamp::is_current)) {
        entries_.splice(entries_.begin(), entries_, found);
        return entries_.front();
    }
    int seen = 0;  // makes room before the new one is made
    entries_.remove_if(
        [&](const auto& entry) { return matches(entry) || (entry->type == type && ++seen >= most_of_a_type); });
    return nullptr;
}

InputCache::Value InputCache::get(std::type_index type, const Json& key, const Context& context, Files& files,
                                  const std::function<Value()>& make) {
    Entry entry{.type = type, .key = {}};
    Json::to_cbor(key, entry.key);
    const std::shared_ptr<const Entry> known = find(type, entry.key);
    if (all_sum(context.ranks, known ? 0 : 1) == 0) {
        files.insert(files.end(), known->files.begin(), known->files.end());
        for (const std::string& warning : known->warnings) context.log.warn("{}", warning);
        return known->value;
    }

    add_stamps_of_paths(key, entry.stamps);
    const auto files_before = std::ssize(files);
    entry.warnings = context.log.warnings_of([&] { entry.value = make(); });
    entry.files.assign(files.begin() + files_before, files.end());
    for (const fs::path& file : entry.files) add_stamps(file, entry.stamps);
    const std::lock_guard lock(mutex_);
    return entries_.emplace_front(std::make_shared<Entry>(std::move(entry)))->value;
}

void InputCache::clear() {
    const std::lock_guard lock(mutex_);
    entries_.clear();
}

}  // namespace vivace
