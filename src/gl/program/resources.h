// A program's resources, as the API lists them: a table for each interface, which every query about them reads.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "gl/program/program.h"

namespace tessera::gl {

// Its members are the answers to the queries, and begin as those for what does not apply.
struct ProgramResource {
    std::string name;  // with "[0]" for an array, but as it was requested for a captured varying
    GLint type = GL_NONE, arraySize = 1;
    GLint location = -1, locationStride = 1, locationIndex = -1, component = 0, isPerPatch = 0;
    GLint block = -1, counterBuffer = -1, offset = -1, arrayStride = -1, matrixStride = -1, isRowMajor = 0;
    GLint topLevelSize = 1, topLevelStride = 0;
    GLint dataSize = 0, captureBuffer = -1, captureStride = 0;
    uint32_t binding = 0;  // of a block: where in Executable::blockBindings it is. A capture buffer has its own
    uint8_t stages = 0;
    std::vector<GLint> members;  // a block's variables, or the subroutines that suit a uniform
};

// For an interface such as GL_UNIFORM, which must be valid.
std::vector<ProgramResource> listResources(const Executable& executable, GLenum interface);
// The same, but kept. Empty unless the program is linked.
std::span<const ProgramResource> resourcesOf(const Program& program, GLenum interface);
const ProgramResource& resourceAt(const Program& program, GLenum interface, GLuint index);

// With the terminator, and 0 for an empty list.
size_t longestName(std::span<const ProgramResource> resources);

// The property must be one of the interface's. It may have any number of values.
void storeProperty(const Program& program, GLenum interface, GLuint index, GLenum property, GLint* values);

// The queries from before OpenGL 4.3 have names of their own for the properties.
struct PropertyAlias {
    GLenum name, property;
};
GLenum propertyFor(const Context& context, std::span<const PropertyAlias> aliases, GLenum name);

std::string_view nameArgument(const GLchar* name);

}  // namespace tessera::gl
