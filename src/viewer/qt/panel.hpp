// What the parts of the window share.
#pragma once

#include "viewer/core/player.hpp"

#include <QLabel>
#include <QString>
#include <QWidget>

namespace stepwell::viewer {

/// What has changed since the last frame. Each implies those after it.
struct Changes {
    bool model = false;
    bool choices = false;
    bool picture = false;
};

/// A part of the window. Its controls call the player, and once a frame it follows the player: the panels
/// never speak to each other.
class Panel : public QWidget {
public:
    explicit Panel(Player& player) : player_(player) {}

    virtual void refresh(const Changes& changes) = 0;

protected:
    Player& player_;
};

/// A label that never takes its text for HTML.
inline QLabel* plain_label(const QString& text = {}) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    return label;
}

} // namespace stepwell::viewer
