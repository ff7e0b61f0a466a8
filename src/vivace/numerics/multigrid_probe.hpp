#pragma once
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <optional>
#include <string>
namespace vivace {
namespace multigrid {
inline std::map<const char*, int> knobs;
inline int knob(const char* name, int otherwise) { auto [p, n] = knobs.try_emplace(name, otherwise); if (n && getenv(name)) p->second = atoi(getenv(name)); return p->second; }
}
struct Probe {
    struct All { std::map<std::pair<std::string_view, int>, std::pair<double, int>> t;
      ~All() { const char* r = getenv("OMPI_COMM_WORLD_RANK"); const char* w = getenv("MG_PROBE"); if (!w || (r && atoi(r) != atoi(w))) return;
        std::string_view last; for (auto& [k, v] : t) { if (k.first != last) printf("\n  %-11s", k.first.data()); last = k.first; printf(" %d: %.1f ms/%d;", k.second, v.first * 1e3, v.second); } puts(""); } };
    static All& all() { static All a; return a; }
    std::string_view name; int size; std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
    Probe(const char* n, int s) : name(n), size(s) {}
    ~Probe() { auto& e = all().t[{name, size}]; e.first += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(); ++e.second; }
};
}
