#include "vivace/models/proliferation/import.hpp"

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/files.hpp"
#include "vivace/models/agents/import.hpp"

namespace vivace::app {

Exit import_command(const Arguments& arguments, const Launch& /*launch*/) {
    namespace fs = std::filesystem;
    const auto with_settings = [&](const std::string& toml) {
        Document document(toml, arguments.subject);
        for (const std::string& setting : arguments.settings) document.set(setting);
        // Paths on the command line are relative to this folder, and the case may be saved in another.
        Json flat = document.root().empty() ? Json::object() : document.root().flatten();
        Json keys = document.root();
        for (const auto& [pointer, value] : flat.items()) {
            if ((pointer.ends_with("/file") || pointer.ends_with("/rules_file")) && value.is_string())
                keys[Json::json_pointer(pointer)] = fs::absolute(value.get<std::string>()).string();
        }
        return keys;
    };
    const fs::path out = arguments.folder;
    if (fs::exists(out)) throw InputError("{} already exists; name another file.", out.string());
    Log log(Log::Level::warnings);
    const bool is_physicell = lowercase(fs::path(arguments.subject).extension().string()) == ".xml";
    const Json imported = is_physicell ? agents::import_case(arguments.subject, log)
                                       : proliferation::import_case(arguments.subject, with_settings(""), log);
    std::string text;
    for (std::string warning : is_physicell ? log.warnings() : std::vector<std::string>()) {
        std::ranges::replace_if(
            warning, [](unsigned char letter) { return letter < ' '; }, ' ');
        text += "# Note: " + warning + "\n";
    }
    text += to_toml(with_settings(to_toml(imported)));
    if (out.empty()) {
        fmt::print("{}", text);
    } else {
        fs::create_directories(fs::absolute(out).parent_path());
        publish(out, [&](const fs::path& file) { write_file(file, text); });
        fmt::print("Wrote {}. Give it to `vivace run`.\n", out.string());
    }
    return Exit::finished;
}

}  // namespace vivace::app
