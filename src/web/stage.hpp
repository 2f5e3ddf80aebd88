// The viewer, for the page. The shapes of the values are in web/src/protocol.ts.
#pragma once

#include "draw/canvas.hpp"
#include "viewer/core/controls.hpp"
#include "web/js.hpp"

namespace stepwell::web {

/// A `Scenario`'s text. Its tables are in the current folder.
std::shared_ptr<const model::Model> load(const val& scenario);

class Stage {
public:
    /// Playing, from the start.
    explicit Stage(const val& scenario);

    /// Throws `model::InputError` if the `Action` is refused; the last good run then stays.
    void act(const val& action);
    /// False if there is nothing new to draw.
    bool advance(double seconds);
    /// Returns the `Picture` in words.
    std::string paint(draw::Canvas& canvas, const val& picture, const draw::Rect& area);

    /// The `Lesson`, which changes only with the model or the choices.
    [[nodiscard]] val lesson() const;
    [[nodiscard]] val status() const;

private:
    void paint_poster(draw::Canvas& canvas, const val& plots, const draw::Rect& area) const;
    void lay_out_controls();
    [[nodiscard]] std::vector<viewer::Control> controls() const;

    viewer::Player player_;
    std::vector<viewer::Control> laid_out_; ///< their ranges stay until the model changes
    std::vector<draw::Rect> stages_;
    bool loop_ = true;
    double seconds_at_end_ = 0;
};

/// A built-in example part of the way through.
void paint_example(draw::Canvas& canvas, std::string_view name, const draw::Rect& area);

} // namespace stepwell::web
