// Program binaries. One holds the inputs of a link and no compiled code, so that every later release can load it.
//
// Numbers are little-endian and 32 bits wide. A string or a list is its length, then its contents.
//   "TESSPROG", version, checksum of the rest (XXH3, 64 bits)
//   shaders:           list of (stage; list of strings). The stages are 0 vertex, 1 geometry, 2 fragment, and from
//                      version 2 on 3 tessellation control, 4 tessellation evaluation, 5 compute. From version 3 on,
//                      a list of search paths and a list of (path, named string) follow the strings
//                      From version 3 on, a shader ends with its SPIR-V module as a string, which is empty for GLSL,
//                      its entry point, and a list of (specialization constant, value)
//   attributes:        list of (name, location, index)
//   fragment outputs:  the same
//   captured varyings: list of names; then 1 if they are captured separately, else 0
//   separable:         1 or 0, from version 2 on
#pragma once

#include <string>

#include "gl/program/program.h"

namespace tessera::gl {

std::string encodeBinary(const LinkInputs& inputs);

}  // namespace tessera::gl
