// The entry points of `vivace-fuzz --TARGET CORPUS [libFuzzer's options]`. Without a target it lists them.

#include <cstdint>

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

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        chosen_target->read({reinterpret_cast<const char*>(data), size}, work_folder);
    } catch (const vivace::InputError&) {
        return 0;  // a refusal is a right answer
    }
    return 0;
}
