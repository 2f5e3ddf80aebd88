#include "draw/qt/qt_png.hpp"

#include "draw/qt/qt_canvas.hpp"
#include "draw/qt/startup.hpp"

#include <QBuffer>
#include <QImage>

#include <stdexcept>

namespace stepwell::draw {

std::string paint_png(int width, int height, const std::function<void(Canvas&)>& paint) {
    start_headless();
    QImage image(width, height, QImage::Format_RGB32);
    if (image.isNull())
        throw std::runtime_error("there is not enough memory for the picture");
    {
        QtCanvas canvas(image);
        paint(canvas);
    }
    QBuffer buffer;
    if (!image.save(&buffer, "PNG"))
        throw std::runtime_error("Qt could not encode the picture as PNG");
    return buffer.data().toStdString();
}

} // namespace stepwell::draw
