// What an ensemble's generic lambda works with: Pack<T>, Vec, and functions for packs and plain numbers
// alike. Needs xsimd.
#pragma once

#include <stepwell/pack/math.hpp>
#include <stepwell/pack/pack.hpp>
#include <stepwell/pack/sine.hpp>
#include <stepwell/pack/vec.hpp>
