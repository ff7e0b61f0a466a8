// run-case CASE FOLDER: a program of your own that links Vivace.

#include <vivace/core/error.hpp>
#include <vivace/engine/run.hpp>
#include <vivace/study/models.hpp>

int main(int argc, char** argv) {
    if (argc != 3) return 2;
    try {
        vivace::LoadedCase loaded = vivace::load_case(argv[1]);
        vivace::Log log(vivace::Log::Level::warnings);
        const vivace::Context context{vivace::Device::open("auto", vivace::default_threads()), vivace::serial(), log};
        fmt::print("{}\n", vivace::run(loaded, context, {argv[2]}).outcome.answer);
    } catch (const vivace::Error& error) {
        fmt::print(stderr, "error: {}\n", error.what());
        return static_cast<int>(error.status());
    }
}
