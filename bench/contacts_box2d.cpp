#include "pile.hpp"

#if STEPWELL_BOX2D
#include <box2d/box2d.h>
#endif

#include <stdexcept>

namespace stepwell::bench {

#if STEPWELL_BOX2D

Centres box2d_pile(const Pile& pile) {
    b2World world({0, -Pile::gravity});
    world.SetAllowSleeping(false);
    world.SetContinuousPhysics(false); // nothing here is quick enough to tunnel
    b2FixtureDef fixture;
    fixture.density = 1;
    fixture.friction = pile.friction;
    fixture.restitution = Pile::restitution;

    const b2BodyDef fixed;
    b2Body* box = world.CreateBody(&fixed);
    // The sides are thick, as a pile can squeeze a ball through an edge.
    constexpr float half = 100;
    for (const b2Vec2 centre : {b2Vec2{-half, 0}, b2Vec2{0, -half}, b2Vec2{pile.width + half, 0}}) {
        b2PolygonShape side;
        side.SetAsBox(half, half, centre, 0);
        fixture.shape = &side;
        box->CreateFixture(&fixture);
    }

    b2CircleShape circle;
    circle.m_radius = Pile::radius;
    fixture.shape = &circle;
    b2BodyDef moving;
    moving.type = b2_dynamicBody;
    moving.fixedRotation = true;
    std::vector<b2Body*> balls;
    for (const auto& [x, y] : pile.start) {
        moving.position = {x, y};
        balls.emplace_back(world.CreateBody(&moving))->CreateFixture(&fixture);
    }

    for (int n = 0; n < Pile::steps; ++n)
        world.Step(static_cast<float>(Pile::step), 8, 3);
    Centres end;
    for (const b2Body* ball : balls)
        end.push_back({ball->GetPosition().x, ball->GetPosition().y});
    return end;
}

#else

Centres box2d_pile(const Pile& /*pile*/) {
    throw std::runtime_error("this build has no Box2D: run the row with scripts/bench, which installs it");
}

#endif

} // namespace stepwell::bench
