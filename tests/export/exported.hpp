// The exported headers, each run to its end.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace stepwell::test {

struct ExportedRun {
    struct Firing {
        std::string name;
        double t = 0;
    };

    bool ok = true;
    bool single = false;
    double t = 0;
    std::vector<std::string> columns;
    std::vector<double> row;
    std::vector<Firing> firings;
};

struct Exported {
    std::string name;
    std::string file;
    std::string options; ///< that it was exported with
    /// With `restless`, a `Simulation` is given its own parameters anew as it goes.
    std::function<ExportedRun(bool restless)> run;
};

std::vector<Exported> exported_scenarios();

/// scenarios/retuned.toml with no end, up to t = 100. From `change` on, each tick is given other parameters.
ExportedRun run_retuned(double change);

} // namespace stepwell::test
