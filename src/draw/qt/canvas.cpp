#include "draw/qt/canvas.hpp"

#include "draw/qt/startup.hpp"
#include "embedded/fonts.hpp"

#include <QBuffer>
#include <QFontDatabase>
#include <QFontMetricsF>
#include <QImage>
#include <QSvgGenerator>

#include <cmath>
#include <stdexcept>

namespace stepwell::draw {
namespace {

QString embedded_family() {
    static const QString family = [] {
        const std::string_view bytes = embedded::fonts().front().bytes;
        const int id = QFontDatabase::addApplicationFontFromData(
            QByteArray::fromRawData(bytes.data(), static_cast<qsizetype>(bytes.size())));
        if (id < 0) // Qt would draw boxes and report success
            throw std::runtime_error("Qt could not load the embedded font");
        return QFontDatabase::applicationFontFamilies(id).front();
    }();
    return family;
}

QByteArray png_bytes(QSize size, const std::function<void(QPainter&)>& paint) {
    QImage image(size, QImage::Format_RGB32);
    if (image.isNull())
        throw std::runtime_error("there is not enough memory for the picture");
    QPainter painter(&image);
    paint(painter);
    painter.end();
    QBuffer buffer;
    if (!image.save(&buffer, "PNG"))
        throw std::runtime_error("Qt could not encode the picture as PNG");
    return buffer.data();
}

QByteArray svg_bytes(QSize size, const std::function<void(QPainter&)>& paint) {
    QBuffer buffer;
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setSize(size);
    generator.setViewBox(QRect({0, 0}, size));
    generator.setTitle("Stepwell");
    generator.setDescription("");
    QPainter painter(&generator);
    paint(painter);
    painter.end();
    // Qt gives the size in millimetres, at 72 pixels an inch where a browser has 96.
    QByteArray svg = buffer.data();
    const qsizetype from = svg.indexOf("<svg width=");
    svg.replace(
        from, svg.indexOf("viewBox=", from) - from,
        QStringLiteral("<svg width=\"%1\" height=\"%2\" ").arg(size.width()).arg(size.height()).toUtf8());
    // SVG only names its font. Quotes in users' text are escaped, so this can't match there.
    const QByteArray named = "font-family=\"" + embedded_family().toUtf8();
    return svg.replace(named + '"', QByteArray(named + ", Verdana, sans-serif\""));
}

} // namespace

QString to_qt(std::string_view text) {
    QString line = QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
    for (QChar& letter : line)
        if (letter.category() == QChar::Other_Control || letter.isNonCharacter())
            letter = u' ';
    return line;
}

QFont font_of(double pixels) {
    QFont font(embedded_family());
    font.setPixelSize(std::max(1, static_cast<int>(std::lround(pixels))));
    font.setStyleStrategy(QFont::NoSubpixelAntialias);
    return font;
}

void set_text_style(QPainter& painter, double pixels, Color color) {
    painter.setFont(font_of(pixels));
    painter.setPen(to_qt(color));
}

double text_width(const QPainter& painter, const QString& text) {
    return QFontMetricsF(painter.font()).horizontalAdvance(text);
}

void draw_text(QPainter& painter, QPointF at, Qt::Alignment anchor, const QString& text, double room) {
    const QFontMetricsF metrics(painter.font());
    QString shown = text;
    double width = metrics.horizontalAdvance(text);
    if (width > room) {
        shown = metrics.elidedText(text, Qt::ElideRight, room);
        width = metrics.horizontalAdvance(shown);
    }
    if (anchor.testFlag(Qt::AlignRight))
        at.rx() -= width;
    else if (anchor.testFlag(Qt::AlignHCenter))
        at.rx() -= width / 2;
    if (anchor.testFlag(Qt::AlignTop))
        at.ry() += metrics.ascent();
    else if (anchor.testFlag(Qt::AlignBottom))
        at.ry() -= metrics.descent();
    else
        at.ry() += (metrics.ascent() - metrics.descent()) / 2;
    painter.drawText(at, shown);
}

std::string paint_file(QSize size, Format format, const std::function<void(QPainter&)>& paint) {
    check_size(size.width(), size.height());
    start_headless();
    return (format == Format::png ? png_bytes(size, paint) : svg_bytes(size, paint)).toStdString();
}

} // namespace stepwell::draw
