#include "vivace/io/files.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <memory>
#include <utility>

#include "vivace/core/memory_error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/device/device.hpp"

namespace vivace {
namespace {

namespace fs = std::filesystem;

std::ifstream open_input(const fs::path& file) {
    if (std::error_code unreadable; fs::exists(file, unreadable) && !fs::is_regular_file(file))
        throw InputError("{} is not a file.", file.string());
    std::ifstream stream(file, std::ios::binary);
    if (!stream) throw InputError("cannot read {}: {}.", file.string(), std::strerror(errno));
    return stream;
}

void synchronize(const fs::path& path) {
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    const int failure = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
    close(descriptor);
    // Some network file systems cannot sync a folder, and say so with EINVAL.
    if (failure != 0 && failure != EINVAL)
        throw SystemError("cannot write {}: {}.", path.string(), std::strerror(failure));
}

}  // namespace

std::string read_file(const fs::path& file, std::size_t limit) {
    std::ifstream stream = open_input(file);
    const std::size_t size = std::min<std::size_t>(fs::file_size(file), limit);
    require_room(file, static_cast<double>(size));
    std::string bytes(size, '\0');
    if (!stream.read(bytes.data(), std::ssize(bytes))) throw InputError("cannot read all of {}.", file.string());
    return bytes;
}

std::string read_small_file(const fs::path& file, std::size_t most, std::string_view kind) {
    std::string bytes = read_file(file, most + 1);
    if (bytes.size() <= most) return bytes;
    throw InputError("{} is larger than the {} that {} may have.", file.string(), format_bytes(most), kind);
}

void require_room(const fs::path& file, double bytes) {
    if (bytes < 1e7) return;  // asking the system takes longer than reading so little
    if (const auto free = static_cast<double>(Device::cpu().free_bytes()); bytes > free) {
        throw MemoryError("reading {} needs about {} of memory, and {} is free.", file.string(), format_bytes(bytes),
                          format_bytes(free));
    }
}

double free_disk_bytes(const fs::path& folder) {
    fs::path place = fs::absolute(folder);
    while (!fs::exists(place)) place = place.parent_path();
    std::error_code unknown;
    const fs::space_info space = fs::space(place, unknown);
    return unknown || space.capacity == 0 ? HUGE_VAL : static_cast<double>(space.available);
}

void write_file(const fs::path& file, std::string_view bytes) {
    write_pieces(file, [&] { return std::string(std::exchange(bytes, {})); });
}

void write_pieces(const fs::path& file, const std::function<std::string()>& next) {
    std::ofstream stream(file, std::ios::binary);
    for (std::string piece; stream && !(piece = next()).empty();) stream << piece;
    stream.close();
    if (!stream) throw SystemError("cannot write {}: {}.", file.string(), std::strerror(errno));
}

void force_to_disk(const std::set<fs::path>& files) {
    std::set<fs::path> folders;
    for (const fs::path& file : files) {  // all are under way before the first is waited for
        const int descriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC);
        if (descriptor < 0) continue;
        sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
        close(descriptor);
        folders.insert(fs::absolute(file).parent_path());
    }
    for (const fs::path& file : files) {
        if (fs::exists(file)) synchronize(file);
    }
    std::ranges::for_each(folders, synchronize);
}

fs::path partial_name(const fs::path& file) { return file.parent_path() / ("." + file.filename().string() + ".part"); }

void publish(const fs::path& file, const std::function<void(const fs::path&)>& write, Durability durability) {
    const fs::path partial = partial_name(file);
    try {
        // A file that is replaced keeps its permissions, and is never open to more people on the way.
        std::error_code absent;
        const fs::file_status replaced = fs::status(file, absent);
        if (fs::exists(replaced)) close(::open(partial.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
        write(partial);
        if (fs::exists(replaced)) fs::permissions(partial, replaced.permissions(), absent);
        if (durability == Durability::on_disk) synchronize(partial);
    } catch (...) {
        std::error_code ignored;
        fs::remove(partial, ignored);
        throw;
    }
    fs::rename(partial, file);
    if (durability == Durability::on_disk) synchronize(fs::absolute(file).parent_path());
}

std::string checksum(const fs::path& file) {
    std::ifstream stream = open_input(file);
    const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), &XXH3_freeState);
    XXH3_64bits_reset(state.get());
    for (std::string block(1U << 20, '\0'); stream.read(block.data(), std::ssize(block)).gcount() > 0;) {
        XXH3_64bits_update(state.get(), block.data(), static_cast<std::size_t>(stream.gcount()));
    }
    return fmt::format("{:016x}", XXH3_64bits_digest(state.get()));
}

std::string checksum_of_bytes(std::string_view bytes) {
    return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

}  // namespace vivace
