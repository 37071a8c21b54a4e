// Errors and other messages for the client, through glGetError and KHR_debug.
#pragma once

#include <string_view>

#include "gl/context.h"

namespace tessera::gl {

struct MessageKind {
    GLenum source = GL_DEBUG_SOURCE_API, type = GL_DEBUG_TYPE_OTHER, severity = GL_DEBUG_SEVERITY_NOTIFICATION;
    GLuint id = 0;
};

void sendDebugMessage(Context& context, const MessageKind& kind, std::string_view message);

// What a wrapper does with the exception that it is handling; `command` begins the message.
void recordCurrentException(Context& context, const char* command) noexcept;

}  // namespace tessera::gl
