// The rule that all commands of ARB_multi_bind share.
#pragma once

#include "gl/debug/debug.h"
#include "gl/dispatch/call.h"
#include "gl/error.h"

namespace tessera::gl {

// Calls bind(point, entry) for `count` of the `limit` binding points, from `first` on. A bad entry raises its error and
// is skipped, and the others are still bound.
template <class Bind>
void bindEach(Context& context, Command command, GLuint first, GLsizei count, size_t limit, Bind bind) {
    require(count >= 0, GL_INVALID_VALUE, "the count {} is negative", count);
    require(uint64_t{first} + count <= limit, GL_INVALID_OPERATION, "{} bindings from {} go beyond the {} there are",
            count, first, limit);
    for (GLuint entry = 0; entry < static_cast<GLuint>(count); ++entry) {
        try {
            bind(first + entry, entry);
        } catch (const Error&) {
            recordCurrentException(context, commandName(command));
        }
    }
}

}  // namespace tessera::gl
