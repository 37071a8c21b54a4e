// What the bits of one field mean, for every user: the texel codec in generated code and on the host, vertex fetch,
// and the conversion of a client's pixels. `Real` is an IR value, a float, or a double where 32 bits must survive.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

namespace tessera::pipeline::rules {

constexpr uint32_t lowBits(unsigned count) { return count >= 32 ? ~0u : (1u << count) - 1; }

// The integers that a field holds. A signed normalised field leaves out the lowest, so that it is symmetric.
constexpr uint32_t largestUnsigned(unsigned bits) { return lowBits(bits); }
constexpr uint32_t largestSigned(unsigned bits) { return lowBits(bits - 1); }

// Where the arithmetic of a Real takes place.
template <class Real>
using ScalarOf = std::conditional_t<std::is_same_v<Real, double>, double, float>;

template <class Real>
Real fromUnorm(Real integer, unsigned bits) {
    return integer / static_cast<ScalarOf<Real>>(largestUnsigned(bits));
}

template <class Real>
Real fromSnorm(Real integer, unsigned bits) {
    using std::max;
    return max(integer / static_cast<ScalarOf<Real>>(largestSigned(bits)), Real(-1.0f));
}

}  // namespace tessera::pipeline::rules
