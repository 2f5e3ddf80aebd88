// Two springs at ten ticks a second: semi-implicit Euler on the left, RK4 on the right. The grey rings show
// where they should be. Builds with SFML 2.5 and SFML 3. Usage: sfml_springs [FONT.ttf]
#include <stepwell/clock.hpp>
#include <stepwell/step.hpp>

#include <SFML/Graphics.hpp>

#include <array>
#include <cmath>
#include <cstdio>
#include <string>

constexpr float stiffness = 40; // over the mass, in 1/s^2
constexpr float amplitude = 80; // px

struct Spring {
    const char* method;
    sf::Vector2f rest;
    sf::Color colour;
    sf::Vector2f position{0, amplitude}, velocity{}, previous = position;
};

sf::Vector2f pull(double /*t*/, sf::Vector2f position) {
    return -stiffness * position;
}

void draw_disc(sf::RenderWindow& window, sf::Vector2f centre, float radius, sf::Color fill, sf::Color rim) {
    sf::CircleShape disc(radius, 64);
    disc.setPosition(centre - sf::Vector2f(radius, radius));
    disc.setFillColor(fill);
    disc.setOutlineColor(rim);
    disc.setOutlineThickness(3);
    window.draw(disc);
}

void draw(sf::RenderWindow& window, sf::Text& text, const Spring& spring, const stepwell::FixedClock& clock) {
    const auto exact = [](double t) {
        return amplitude * static_cast<float>(std::cos(std::sqrt(stiffness) * t));
    };
    // Frames fall between ticks, so draw between the last two states, and the ring likewise.
    const double now = clock.time();
    const sf::Vector2f mass = spring.rest + stepwell::blend(spring.previous, spring.position, clock.alpha());
    const float ring =
        stepwell::blend(exact(std::fmax(now - clock.options().step, 0)), exact(now), clock.alpha());

    sf::VertexArray coil(sf::PrimitiveType::LineStrip, 21);
    for (unsigned i = 0; i <= 20; ++i) {
        coil[i].position = stepwell::blend(sf::Vector2f(mass.x, 150), mass - sf::Vector2f(0, 26), i / 20.0);
        coil[i].position.x += i % 20 == 0 ? 0.F : (i % 2 == 0 ? 16.F : -16.F);
    }
    window.draw(coil);
    draw_disc(window, mass, 26, spring.colour, spring.colour);
    draw_disc(window, spring.rest + sf::Vector2f(0, ring), 34, sf::Color::Transparent,
              sf::Color(150, 150, 150));

    std::array<char, 100> readout{};
    std::snprintf(readout.data(), readout.size(), "%s\nt = %.1f s\nerror %.2f px", spring.method, now,
                  std::abs(spring.position.y - exact(now)));
    text.setString(readout.data());
    text.setPosition({spring.rest.x - 110, 40});
    window.draw(text);
}

int main(int argc, char** argv) {
    const std::string font_file = argc > 1 ? argv[1] : "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf";
#if SFML_VERSION_MAJOR >= 3
    const sf::Font font(font_file);
    sf::Text text(font, "", 22);
    const auto closed = [](sf::Window& window) {
        bool close = false;
        window.handleEvents([&](const sf::Event::Closed&) { close = true; });
        return close;
    };
#else
    sf::Font font;
    if (!font.loadFromFile(font_file))
        return 1;
    sf::Text text("", font, 22);
    const auto closed = [](sf::Window& window) {
        bool close = false;
        for (sf::Event event{}; window.pollEvent(event);)
            close = close || event.type == sf::Event::Closed;
        return close;
    };
#endif
    sf::RenderWindow window(sf::VideoMode({900, 700}), "Stepwell: two springs");
    window.setFramerateLimit(60);

    Spring left{"semi-implicit Euler", {225, 420}, sf::Color(230, 159, 0)};
    Spring right{"RK4", {675, 420}, sf::Color(86, 180, 233)};
    stepwell::FixedClock clock{{.step = 0.1}};
    for (sf::Clock frame; !closed(window); window.display()) {
        for (const stepwell::Tick tick : clock.advance(frame.restart().asSeconds())) {
            left.previous = left.position;
            right.previous = right.position;
            stepwell::step(stepwell::semi_implicit_euler, pull, left.position, left.velocity, tick);
            stepwell::step(stepwell::rk4, pull, right.position, right.velocity, tick);
        }
        window.clear(sf::Color(24, 26, 32));
        draw(window, text, left, clock);
        draw(window, text, right, clock);
    }
}
