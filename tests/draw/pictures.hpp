// Rendered figures as pixels.
#pragma once

#include "draw/qt/qt_canvas.hpp"
#include "draw/render.hpp"

#include <QImage>

namespace stepwell::test {

/// Through the bytes of a PNG file, as a user gets it.
inline QImage picture_of(const draw::Figure& figure) {
    return QImage::fromData(QByteArray::fromStdString(draw::render(figure, draw::Format::png)), "PNG");
}

struct Patch {
    int pixels = 0;
    QRect bounds;
};

/// The pixels of exactly this colour, from row `top` down.
inline Patch patch_of(const QImage& image, draw::Color color, int top = 0) {
    Patch patch;
    const QRgb wanted = draw::to_qt(color).rgb();
    for (int y = top; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x) {
            if (image.pixel(x, y) == wanted) {
                ++patch.pixels;
                patch.bounds |= QRect(x, y, 1, 1);
            }
        }
    }
    return patch;
}

} // namespace stepwell::test
