// The entry points of `vivace-fuzz --TARGET CORPUS [libFuzzer's options]`. Without a target it lists them.

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>

#include "fuzz/targets.hpp"
#include "vivace/core/error.hpp"
#include "vivace/io/files.hpp"

namespace {

const vivace::test::FuzzTarget* chosen_target = nullptr;
std::filesystem::path work_folder;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
    const auto& targets = vivace::test::fuzz_targets();
    const std::string flag = *argc > 2 ? (*argv)[1] : "";
    if (!flag.starts_with("--") || !targets.contains(flag.substr(2))) {
        for (const auto& [name, target] : targets) fmt::print("{}\n", name);
        std::exit(*argc > 1 ? 2 : 0);
    }
    chosen_target = &targets.at(flag.substr(2));
    const std::filesystem::path corpus = (*argv)[2];
    work_folder = corpus.string() + ".work";
    create_directories(work_folder);
    if (is_regular_file(corpus)) return 0;  // one finding, to be run again
    create_directories(corpus);
    for (int number = 0; const std::string& seed : chosen_target->seeds)
        vivace::write_file(corpus / fmt::format("seed-{}", ++number), seed);
    return 0;
}

// Weak, since the ordinary test program links this file without libFuzzer.
extern "C" [[gnu::weak]] std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

/// Changes of bytes seldom turn a number in a text into one at the edge of a type, so every third change does that.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
    constexpr std::array edges{"0",
                               "-1",
                               "0.5",
                               "2147483647",
                               "-2147483648",
                               "4294967296",
                               "9007199254740992",
                               "9223372036854775807",
                               "1e39",
                               "1e150",
                               "1e308",
                               "1e-160",
                               "1e-320",
                               "nan",
                               "-inf"};
    std::minstd_rand random(seed);
    std::string text(data, data + size);
    const std::size_t digit = text.find_first_of("0123456789", random() % (size + 1));
    if (random() % 3 > 0 || digit == std::string::npos) return LLVMFuzzerMutate(data, size, room);
    constexpr std::string_view in_number = "0123456789.-";
    const std::size_t first = text.find_last_not_of(in_number, digit) + 1;
    text.replace(first, text.find_first_not_of(in_number, digit) - first, edges[random() % edges.size()]);
    return std::copy_n(text.begin(), std::min(text.size(), room), data) - data;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        chosen_target->read({reinterpret_cast<const char*>(data), size}, work_folder);
    } catch (const vivace::InputError&) {
        return 0;  // a refusal is a right answer
    }
    return 0;
}
