#include "draw/render.hpp"

#include "draw/qt/canvas.hpp"
#include "draw/qt/paint_figure.hpp"

#include <algorithm>

namespace stepwell::draw {

std::string render(const Figure& figure, Format format) {
    return paint_file({figure.width, figure.height}, format, [&figure](QPainter& painter) {
        if (figure.bare) {
            painter.drawImage(0, 0, bare_image(figure));
            return;
        }
        const double em = std::max(9.0, std::min(figure.width / 45.0, figure.height / 32.0));
        paint_figure(painter, figure, QRectF(0, 0, figure.width, figure.height), em);
    });
}

} // namespace stepwell::draw
