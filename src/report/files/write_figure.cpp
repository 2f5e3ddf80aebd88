// The page shows figures instead of writing them, and takes web/jobs.cpp's `write_figure` for this one.
#include "draw/render.hpp"
#include "platform/files.hpp"
#include "report/files.hpp"

namespace stepwell::report {

void write_figure(const std::string& file, const draw::Figure& figure) {
    platform::write_file(file, draw::render(figure, draw::format_of(file)));
}

} // namespace stepwell::report
