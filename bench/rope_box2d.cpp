#include "rope.hpp"

#if STEPWELL_BOX2D
#include <box2d/box2d.h>
#endif

#include <stdexcept>
#include <vector>

namespace stepwell::bench {

#if STEPWELL_BOX2D

void box2d_rope(const Rope& rope, int iterations, const Rope::Watch& watch) {
    b2World world({0, -static_cast<float>(Rope::gravity)});
    world.SetAllowSleeping(false);
    world.SetContinuousPhysics(false);
    b2BodyDef body;
    body.fixedRotation = true;
    std::vector<b2Body*> bodies{world.CreateBody(&body)};
    body.type = b2_dynamicBody;
    const b2MassData mass{1, {0, 0}, 0};
    while (bodies.size() <= rope.rods) {
        body.position.x += Rope::rod;
        b2Body* next = world.CreateBody(&body);
        next->SetMassData(&mass);
        b2DistanceJointDef joint;
        joint.Initialize(bodies.back(), next, bodies.back()->GetPosition(), body.position);
        world.CreateJoint(&joint);
        bodies.push_back(next);
    }
    std::vector<Rope::Point> points;
    for (int n = 0; n < Rope::frames; ++n) {
        for (int part = 0; part < rope.substeps; ++part)
            world.Step(static_cast<float>(Rope::frame / rope.substeps), iterations, iterations);
        if (watch) {
            points.clear();
            for (const b2Body* each : bodies)
                points.push_back({each->GetPosition().x, each->GetPosition().y});
            watch(points);
        }
    }
}

#else

void box2d_rope(const Rope& /*rope*/, int /*iterations*/, const Rope::Watch& /*watch*/) {
    throw std::runtime_error("this build has no Box2D: run the row with scripts/bench, which installs it");
}

#endif

} // namespace stepwell::bench
