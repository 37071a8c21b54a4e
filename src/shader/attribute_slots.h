// The vertex shader's input slots, on which every front end and the GL layer agree.
#pragma once

namespace tessera::pipeline::attribute {

constexpr unsigned kGenericCount = 16;  // generic attribute i has slot i
constexpr unsigned kPosition = 0;       // aliases generic attribute 0
constexpr unsigned kNormal = 16;
constexpr unsigned kColor = 17;
constexpr unsigned kSecondaryColor = 18;
constexpr unsigned kFog = 19;
constexpr unsigned kEdgeFlag = 20;
constexpr unsigned kColorIndex = 21;
constexpr unsigned kPointSize = 22;
constexpr unsigned kTextureCoordinate = 24;  // one for each of the eight units

// Where the third and fourth component of a generic attribute of doubles go. A shader with one has no conventional
// attribute in that slot.
constexpr unsigned upperHalfOf(unsigned generic) { return kGenericCount + generic; }

}  // namespace tessera::pipeline::attribute
