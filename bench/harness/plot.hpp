// The work-precision plot.
#pragma once

#include <string>
#include <vector>

namespace stepwell::bench {

struct Curve {
    struct Point {
        double error = 0;
        double seconds = 0;
    };
    std::string name;
    std::vector<Point> points;
};

/// Writes work-precision.png beside the benchmark programs, and says so. Does nothing without Qt.
void save_work_precision(const std::string& title, const std::vector<Curve>& curves);

} // namespace stepwell::bench
