// Noise and pictures that several scenes use. Nothing here is random: every run gives the same.
#pragma once

#include "tools/kit/image.h"

namespace gallery {

using namespace kit;

// These give values from 0 to 1.
float hash(int x, int y = 0);
// Layers of smooth noise, of which the coarsest has `cells` bumps between whole coordinates. It repeats with period 1.
float noise(vec2 uv, int cells, int layers);

// A bright colour on a wheel that turns once from 0 to 1.
vec3 hue(float turn);

// Two by two squares.
Image checkers(vec3 light, vec3 dark);
// A sunset over hills and a lake.
Image landscape();
// What lies in a direction, above a chequered plain.
vec3 surroundings(vec3 direction);

}  // namespace gallery
