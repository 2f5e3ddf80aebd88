// One RK4 step of 3-D particles under gravity and linear drag, written by hand.
#pragma once

#include <glm/vec3.hpp>

#include <span>

namespace stepwell::bench {

inline constexpr float frame_seconds = 1.0F / 60;
inline constexpr float particle_drag = 0.02F;

struct Particle {
    glm::vec3 x, v;
};

/// As a game would write it.
void plain_loop(std::span<Particle> particles, glm::vec3 gravity);

/// The ceiling for this layout: AVX-512 intrinsics, for a multiple of 16 particles. On other CPUs it does
/// nothing and returns false.
bool hand_written(std::span<glm::vec3> x, std::span<glm::vec3> v, glm::vec3 gravity);

} // namespace stepwell::bench
