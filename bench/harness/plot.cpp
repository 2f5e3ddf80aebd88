#include "harness/plot.hpp"

#include "draw/palette.hpp"
#include "draw/render.hpp"

#include <fmt/format.h>

#include <fstream>
#include <stdexcept>

namespace stepwell::bench {

void save_work_precision(const std::string& title, const std::vector<Curve>& curves) {
    if (!draw::available())
        return;
    draw::Figure figure{.title = title,
                        .x = {.name = "largest error at the end", .log = true},
                        .y = {.name = "time", .unit = "µs", .log = true}};
    for (const Curve& curve : curves) {
        const std::size_t index = figure.series.size();
        draw::Series series{.name = curve.name,
                            .style = draw::nth_style(index),
                            .shape = draw::Shape::line_and_points,
                            .quantity = index};
        std::erase(series.name, '`');
        for (const Curve::Point& point : curve.points)
            series.points.push_back({point.error, point.seconds * 1e6});
        figure.series.push_back(std::move(series));
    }
    const std::string path = STEPWELL_BENCH_DIR "/work-precision.png";
    if (!(std::ofstream(path, std::ios::binary) << draw::render(figure, draw::Format::png) << std::flush))
        throw std::runtime_error("can't write " + path);
    fmt::print(stderr, "wrote {}\n", path);
}

} // namespace stepwell::bench
