// Error codes, and the messages, filters and groups of KHR_debug.
#include <algorithm>
#include <cstring>
#include <utility>

#include "gl/debug/debug_state.h"
#include "gl/debug/views.h"
#include "gl/state/tables.h"
#include "support/settings.h"
#include "support/text.h"

namespace tessera::gl {
namespace {

bool isClientSource(GLenum source) { return isOneOf(source, GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_SOURCE_THIRD_PARTY); }

bool isSource(GLenum source) { return source >= GL_DEBUG_SOURCE_API && source <= GL_DEBUG_SOURCE_OTHER; }

bool isType(GLenum type) {
    return (type >= GL_DEBUG_TYPE_ERROR && type <= GL_DEBUG_TYPE_OTHER) ||
           isOneOf(type, GL_DEBUG_TYPE_MARKER, GL_DEBUG_TYPE_PUSH_GROUP, GL_DEBUG_TYPE_POP_GROUP);
}

bool isSeverity(GLenum severity) {
    return isOneOf(severity, GL_DEBUG_SEVERITY_HIGH, GL_DEBUG_SEVERITY_MEDIUM, GL_DEBUG_SEVERITY_LOW,
                   GL_DEBUG_SEVERITY_NOTIFICATION);
}

bool matches(const DebugRule& rule, const MessageKind& kind) {
    const MessageKind& pattern = rule.pattern;
    return isOneOf(pattern.source, GL_DONT_CARE, kind.source) && isOneOf(pattern.type, GL_DONT_CARE, kind.type) &&
           isOneOf(pattern.severity, GL_DONT_CARE, kind.severity) && (rule.matchesAnyId || pattern.id == kind.id);
}

bool isWanted(const DebugState& state, const MessageKind& kind) {
    const std::vector<DebugRule>& rules = state.groups.back().rules;
    const auto last = std::find_if(rules.rbegin(), rules.rend(), [&](auto& rule) { return matches(rule, kind); });
    return last != rules.rend() ? last->enables : kind.severity != GL_DEBUG_SEVERITY_LOW;
}

// Drops the rules that the new one hides, so that toggling a message does not grow the list.
void addRule(std::vector<DebugRule>& rules, const DebugRule& rule) {
    std::erase_if(rules, [&](const DebugRule& old) {
        return matches(rule, old.pattern) && (rule.matchesAnyId || !old.matchesAnyId);
    });
    rules.push_back(rule);
}

Error currentError() {
    try {
        throw;
    } catch (Error& error) {
        return std::move(error);
    } catch (const std::exception& exception) {
        return {GL_OUT_OF_MEMORY, exception.what()};
    }
}

template <class T, class Field>
void append(T*& list, Field value) {
    if (list) *list++ = static_cast<T>(value);
}

}  // namespace

std::string_view boundedString(const GLchar* characters, GLsizei length, size_t limit) {
    require(characters || length == 0, GL_INVALID_VALUE, "the string is null");
    const size_t size = length < 0 ? strnlen(characters, limit) : static_cast<size_t>(length);
    require(size < limit, GL_INVALID_VALUE, "the string has more than {} characters", limit - 1);
    return {characters, size};
}

void sendDebugMessage(Context& context, const MessageKind& kind, std::string_view message) {
    DebugState& state = *context.debug;
    if (!state.enabled || !isWanted(state, kind)) return;
    std::string terminated(message.substr(0, kMaxDebugMessageLength - 1));
    if (state.callback) {
        state.callback(kind.source, kind.type, kind.id, kind.severity, static_cast<GLsizei>(terminated.size()),
                       terminated.c_str(), state.userParameter);
    } else if (state.log.size() < kMaxLoggedMessages) {
        state.log.push_back({kind, std::move(terminated)});
    }
}

void recordCurrentException(Context& context, const char* command) noexcept {
    const bool isFirst = context.error == GL_NO_ERROR;
    if (isFirst) context.error = GL_OUT_OF_MEMORY;
    try {
        const Error error = currentError();
        if (isFirst) context.error = context.flags.noError && error.code != GL_OUT_OF_MEMORY ? GL_NO_ERROR : error.code;
        const std::string message = text("{} in {}: {}", Enum{error.code}, command, error.message);
        if (debugging(DebugFlag::Errors)) logLine(message);
        if (Observer* watcher = observer())
            watcher->failed(error.isHarmless ? Observer::Failure::HarmlessCommand : Observer::Failure::Command,
                            message);
        sendDebugMessage(context, {GL_DEBUG_SOURCE_API, GL_DEBUG_TYPE_ERROR, GL_DEBUG_SEVERITY_HIGH, error.code},
                         message);
    } catch (...) {
        // There is no memory even for the message, or the client's callback threw. The code is recorded.
        return;
    }
}

GLenum GetError(Context& context) { return std::exchange(context.error, GL_NO_ERROR); }

void DebugMessageCallback(Context& context, GLDEBUGPROC callback, const void* userParam) {
    context.debug->callback = callback;
    context.debug->userParameter = userParam;
}

void DebugMessageControl(Context& context, GLenum source, GLenum type, GLenum severity, GLsizei count,
                         const GLuint* ids, GLboolean enabled) {
    requireEnum(source == GL_DONT_CARE || isSource(source), source, "message source");
    requireEnum(type == GL_DONT_CARE || isType(type), type, "message type");
    requireEnum(severity == GL_DONT_CARE || isSeverity(severity), severity, "message severity");
    const std::span list = nameList(count, ids);
    require(count == 0 || (source != GL_DONT_CARE && type != GL_DONT_CARE && severity == GL_DONT_CARE),
            GL_INVALID_OPERATION, "a list of ids needs one source, one type and no severity");

    std::vector<DebugRule>& rules = context.debug->groups.back().rules;
    if (count == 0) addRule(rules, {{source, type, severity}, true, enabled != 0});
    for (const GLuint id : list) addRule(rules, {{source, type, severity, id}, false, enabled != 0});
}

void DebugMessageInsert(Context& context, GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                        const GLchar* buf) {
    requireEnum(isClientSource(source), source, "source for a client's message");
    requireEnum(isType(type), type, "message type");
    requireEnum(isSeverity(severity), severity, "message severity");
    sendDebugMessage(context, {source, type, severity, id}, boundedString(buf, length, kMaxDebugMessageLength));
}

GLuint GetDebugMessageLog(Context& context, GLuint count, GLsizei bufSize, GLenum* sources, GLenum* types, GLuint* ids,
                          GLenum* severities, GLsizei* lengths, GLchar* messageLog) {
    require(bufSize >= 0 || !messageLog, GL_INVALID_VALUE, "the buffer size {} is negative", bufSize);
    std::deque<DebugMessage>& log = context.debug->log;
    GLuint fetched = 0;
    for (size_t used = 0; fetched < count && !log.empty(); ++fetched, log.pop_front()) {
        const auto& [kind, message] = log.front();
        const size_t length = message.size() + 1;
        if (messageLog) {
            if (used + length > static_cast<size_t>(bufSize)) break;
            std::memcpy(messageLog + used, message.c_str(), length);
            used += length;
        }
        append(sources, kind.source);
        append(types, kind.type);
        append(ids, kind.id);
        append(severities, kind.severity);
        append(lengths, length);
    }
    return fetched;
}

void PushDebugGroup(Context& context, GLenum source, GLuint id, GLsizei length, const GLchar* message) {
    std::vector<DebugGroup>& groups = context.debug->groups;
    requireEnum(isClientSource(source), source, "source for a debug group");
    const DebugMessage opening = {{source, GL_DEBUG_TYPE_PUSH_GROUP, GL_DEBUG_SEVERITY_NOTIFICATION, id},
                                  std::string(boundedString(message, length, kMaxDebugMessageLength))};
    require(groups.size() < kMaxDebugGroups, GL_STACK_OVERFLOW, "{} debug groups are open already", groups.size());
    groups.push_back({opening, groups.back().rules});
    sendDebugMessage(context, opening.kind, opening.text);
    if (opening.text.starts_with(kStoryGroup)) wakeObserver();
    if (Observer* watcher = observer()) watcher->enteredGroup(opening.text);
}

void PopDebugGroup(Context& context) {
    std::vector<DebugGroup>& groups = context.debug->groups;
    require(groups.size() > 1, GL_STACK_UNDERFLOW, "no debug group is open");
    DebugMessage closing = std::move(groups.back().opening);
    closing.kind.type = GL_DEBUG_TYPE_POP_GROUP;
    groups.pop_back();
    if (Observer* watcher = observer()) watcher->leftGroup(ContextView(context), closing.text);
    sendDebugMessage(context, closing.kind, closing.text);
}

Value queryDebugState(Context& context, GLenum name) {
    const DebugState& state = *context.debug;
    switch (name) {
    case GL_DEBUG_GROUP_STACK_DEPTH: return state.groups.size();
    case GL_DEBUG_LOGGED_MESSAGES: return state.log.size();
    case GL_DEBUG_NEXT_LOGGED_MESSAGE_LENGTH: return state.log.empty() ? 0 : state.log.front().text.size() + 1;
    case GL_MAX_DEBUG_GROUP_STACK_DEPTH: return kMaxDebugGroups;
    case GL_MAX_DEBUG_LOGGED_MESSAGES: return kMaxLoggedMessages;
    case GL_MAX_DEBUG_MESSAGE_LENGTH: return kMaxDebugMessageLength;
    case GL_MAX_LABEL_LENGTH: return kMaxLabelLength;
    default: return {};
    }
}

Capability findDebugCapability(Context& context, GLenum name) {
    switch (name) {
    case GL_DEBUG_OUTPUT: return {context.debug->enabled, 0};
    case GL_DEBUG_OUTPUT_SYNCHRONOUS: return {context.debug->synchronous, 0};
    default: return {};
    }
}

}  // namespace tessera::gl
