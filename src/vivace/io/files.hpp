#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <string_view>

namespace vivace {

/// A kill loses no file of either kind. A failure of power may leave one that was only in the system's cache empty.
enum class Durability { on_disk, in_cache };

/// A file's bytes, or its first `limit`. Throws InputError.
std::string read_file(const std::filesystem::path& file, std::size_t limit = std::string::npos);

/// The bytes of a file of a kind that is never large; `kind` is "a ProCell project". Throws InputError.
std::string read_small_file(const std::filesystem::path& file, std::size_t most, std::string_view kind);

/// Throws InputError unless there is memory for what reading the file is about to allocate.
void require_room(const std::filesystem::path& file, double bytes);

/// What this user may still write where that folder is, or would be. Infinite if the system does not say.
double free_disk_bytes(const std::filesystem::path& folder);

void write_file(const std::filesystem::path& file, std::string_view bytes);
/// Writes what `next` returns, until that is empty.
void write_pieces(const std::filesystem::path& file, const std::function<std::string()>& next);

/// Has `write` make the file under a temporary name, forces it to disk and renames it: it is never seen half written.
void publish(const std::filesystem::path& file, const std::function<void(const std::filesystem::path&)>& write,
             Durability durability = Durability::on_disk);

/// Those of the files that are still there, with their names. Together they take far less time than one by one.
void force_to_disk(const std::set<std::filesystem::path>& files);

/// The temporary name that publish() uses, and that a killed run may leave behind.
std::filesystem::path partial_name(const std::filesystem::path& file);

/// XXH3 of the content, as 16 hexadecimal digits.
std::string checksum(const std::filesystem::path& file);
std::string checksum_of_bytes(std::string_view bytes);

}  // namespace vivace
