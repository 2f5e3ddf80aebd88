#include "draw/render.hpp"

#include "draw/paint/paint_figure.hpp"
#include "draw/svg_canvas.hpp"
#include "model/error.hpp"
#include "model/text.hpp"

#if STEPWELL_QT
#include "draw/qt/qt_png.hpp"
#endif

#include <fmt/format.h>

#include <filesystem>

namespace stepwell::draw {
namespace {

[[noreturn]] void refuse_png() {
    throw model::InputError(
        "this stepwell was built without Qt, so it can't draw PNG. End the picture's name in .svg, "
        "or install Qt 6 (Debian: qt6-base-dev) and build it again");
}

} // namespace

bool available() {
    return STEPWELL_QT != 0;
}

Format format_of(std::string_view path) {
    const std::string extension = model::lower_case(std::filesystem::path(path).extension().string());
    if (extension == ".png" && !available())
        refuse_png();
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

std::string render(int width, int height, Format format, const std::function<void(Canvas&)>& paint) {
    check_size(width, height);
    if (format == Format::png) {
#if STEPWELL_QT
        return paint_png(width, height, paint);
#else
        refuse_png();
#endif
    }
    SvgCanvas canvas(width, height);
    paint(canvas);
    return canvas.document();
}

std::string render(const Figure& figure, Format format) {
    return render(figure.width, figure.height, format, [&figure](Canvas& canvas) {
        paint_figure(canvas, figure, {0, 0, 1.0 * figure.width, 1.0 * figure.height});
    });
}

} // namespace stepwell::draw
