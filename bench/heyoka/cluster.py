"""bench/scenarios/cluster.toml in REBOUND. Prints the mean squared speed after the given number of steps."""

import math
import sys

import rebound

BODIES = 1000

simulation = rebound.Simulation()
simulation.integrator = "leapfrog"
simulation.softening = 0.05
simulation.dt = 0.001
for i in range(1, BODIES + 1):
    simulation.add(m=1 / BODIES, x=math.sin(i), y=math.sin(2.3 * i), z=math.sin(3.7 * i))
simulation.steps(int(sys.argv[1]))
print(sum(body.vx**2 + body.vy**2 + body.vz**2 for body in simulation.particles) / BODIES)
