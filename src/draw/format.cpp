// The part of render.hpp that needs no Qt.
#include "draw/render.hpp"
#include "model/error.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <filesystem>

namespace stepwell::draw {

bool available() {
    return STEPWELL_QT != 0;
}

#if !STEPWELL_QT
std::string render(const Figure& /*figure*/, Format /*format*/) {
    require_available();
    return {};
}
#endif

void require_available() {
    if (!available()) {
        throw model::InputError(
            "this stepwell was built without Qt, so it can't draw. Write CSV and plot that, "
            "or install Qt 6 (Debian: qt6-base-dev qt6-svg-dev) and build it again");
    }
}

Format format_of(std::string_view path) {
    const std::string extension = model::lower_case(std::filesystem::path(path).extension().string());
    if (extension == ".png")
        return Format::png;
    if (extension == ".svg")
        return Format::svg;
    throw model::InputError(
        fmt::format("can't tell the format of the picture '{}': end its name in .png or .svg", path));
}

void check_size(std::int64_t width, std::int64_t height) {
    constexpr std::int64_t most_pixels = 64'000'000;
    constexpr std::int64_t longest_side = 32'000; // Qt's rasteriser has 16-bit coordinates
    if (width < 1 || height < 1)
        throw model::InputError(fmt::format("a picture of {} x {} pixels is empty", width, height));
    if (width > longest_side || height > longest_side || width * height > most_pixels) {
        throw model::InputError(fmt::format(
            "a picture of {} x {} pixels is too large: the limit is 64 million pixels, and {} a side", width,
            height, longest_side));
    }
}

} // namespace stepwell::draw
