#include "vivace/catalog/import.hpp"

#include "commands.hpp"
#include "vivace/io/files.hpp"

namespace vivace::app {

Exit import_command(const Arguments& arguments, const Launch& /*launch*/) {
    namespace fs = std::filesystem;
    const fs::path out = arguments.folder;
    if (fs::exists(out)) throw InputError("{} already exists; name another file.", out.string());
    Log log(Log::Level::warnings);
    const fs::path folder = out.empty() ? fs::current_path() : fs::absolute(out).parent_path();
    const std::string text = import_project(arguments.subject, arguments.settings, log, folder);
    if (out.empty()) {
        fmt::print("{}", text);
    } else {
        fs::create_directories(folder);
        publish(out, [&](const fs::path& file) { write_file(file, text); });
        fmt::print("Wrote {}. Give it to `vivace run`.\n", out.string());
    }
    return Exit::finished;
}

}  // namespace vivace::app
