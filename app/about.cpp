// The commands that need no case.

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "vivace/catalog/examples.hpp"
#include "vivace/catalog/models.hpp"
#include "vivace/core/resources.hpp"
#include "vivace/core/text.hpp"
#include "vivace/device/batch.hpp"
#include "vivace/device/cuda.hpp"
#include "vivace/engine/output/report.hpp"
#include "vivace/io/files.hpp"

namespace vivace::app {

Exit new_command(const Arguments& arguments, const Launch& /*launch*/) {
    if (arguments.subject.empty()) {
        std::vector<std::pair<std::string, std::string>> rows;
        for (const char* file : {"case.toml", "study.toml"}) {
            for (const auto& [name, summary] : examples(file)) rows.emplace_back(name, summary);
        }
        fmt::print("`vivace new EXAMPLE [DIR]` writes one of these:\n");
        print_aligned(rows);
        return Exit::finished;
    }
    namespace fs = std::filesystem;
    const fs::path folder =
        arguments.folder.empty() ? fs::path(arguments.subject).filename() : fs::path(arguments.folder);
    const fs::path file = write_example(arguments.subject, folder);
    fmt::print("Wrote {}. {}\n", file.string(),
               file.stem() == "case" ? "Edit it, and give it to `vivace run`." : "Its first lines say how to run it.");
    return Exit::finished;
}

Exit report_command(const Arguments& arguments, const Launch& /*launch*/) {
    const std::filesystem::path folder = arguments.folder;
    const std::string page = report_page(folder);
    publish(folder / "report.html", [&](const std::filesystem::path& file) { write_file(file, page); });
    fmt::print("{}\n", (folder / "report.html").string());
    return Exit::finished;
}

Exit schema_command(const Arguments& arguments, const Launch& /*launch*/) {
    const Model& model = model_named(arguments.subject);
    fmt::print("{}", arguments.markdown ? reference_of(model) : json_text(schema_of(model)));
    return Exit::finished;
}

Exit info_command(const Arguments& /*arguments*/, const Launch& /*launch*/) {
    std::vector<std::string> names;
    for (const Model& model : models()) names.push_back(model.name);
    const Device cpu = Device::cpu(default_threads());
    const auto describe = [](Device device) {
        return fmt::format("{}, {} free", device.model(), format_bytes(static_cast<double>(device.free_bytes())));
    };
    Json facts{{"version", fmt::format("{} ({})", build().version, build().commit)},
               {"models", listed(names, "and")},
               {"SIMD", fmt::format("{}, {} bits", build().simd_level, 8 * simd::register_bytes)},
               {"MPI", Launch::library().empty() ? "not in this build" : Launch::library()},
               {"cpu", fmt::format("{}, {} threads", describe(cpu), cpu.threads())}};
    if (cuda::count() == 0) facts["cuda"] = cuda::why_absent();
    for (int index = 0; index < cuda::count(); ++index) {
        const std::string obstacle = cuda::why_unusable(index);
        facts[fmt::format("{}:{}", obstacle.empty() ? "cuda" : "unusable", index)] =
            obstacle.empty() ? describe(Device::open("cuda", 1, index)) : obstacle;
    }
    print_facts(facts, false);
    return Exit::finished;
}

}  // namespace vivace::app
