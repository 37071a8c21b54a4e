// ARB_shading_language_include: the strings that #include can name, and compiles with search paths.
#include <cstring>

#include "gl/program/compiler.h"
#include "gl/program/program_state.h"

namespace tessera::gl {
namespace {

std::string_view countedString(GLint length, const GLchar* string) {
    return {string, length < 0 ? std::strlen(string) : strnlen(string, length)};
}

std::string locationNamed(GLint length, const GLchar* name) {
    require(name != nullptr, GL_INVALID_VALUE, "a path is null");
    const std::string_view path = countedString(length, name);
    std::optional<std::string> location = glsl::treeLocation(path);
    if (!location) fail(GL_INVALID_VALUE, "'{}' is not a valid path that begins with '/'", path);
    return std::move(*location);
}

glsl::NamedStrings::iterator getNamedString(Context& context, GLint length, const GLchar* name) {
    glsl::NamedStrings& strings = context.shared->program->namedStrings;
    const std::string location = locationNamed(length, name);
    const auto found = strings.find(location);
    require(found != strings.end(), GL_INVALID_OPERATION, "there is no named string '{}'", location);
    return found;
}

}  // namespace

void NamedStringARB(Context& context, GLenum type, GLint namelen, const GLchar* name, GLint stringlen,
                    const GLchar* string) {
    requireEnum(type == GL_SHADER_INCLUDE_ARB, type, "type of named string");
    require(string != nullptr, GL_INVALID_VALUE, "the string is null");
    context.shared->program->namedStrings.insert_or_assign(locationNamed(namelen, name),
                                                           std::string(countedString(stringlen, string)));
}

void DeleteNamedStringARB(Context& context, GLint namelen, const GLchar* name) {
    context.shared->program->namedStrings.erase(getNamedString(context, namelen, name));
}

GLboolean IsNamedStringARB(Context& context, GLint namelen, const GLchar* name) {
    const std::optional<std::string> location = name ? glsl::treeLocation(countedString(namelen, name)) : std::nullopt;
    return location && context.shared->program->namedStrings.contains(*location);
}

void GetNamedStringARB(Context& context, GLint namelen, const GLchar* name, GLsizei bufSize, GLint* stringlen,
                       GLchar* string) {
    returnString(getNamedString(context, namelen, name)->second, bufSize, stringlen, string);
}

void GetNamedStringivARB(Context& context, GLint namelen, const GLchar* name, GLenum pname, GLint* params) {
    const std::string& string = getNamedString(context, namelen, name)->second;
    switch (pname) {
    case GL_NAMED_STRING_LENGTH_ARB: return Value(string.size() + 1).store(params);
    case GL_NAMED_STRING_TYPE_ARB: return Value(GL_SHADER_INCLUDE_ARB).store(params);
    default: failEnum(pname, "parameter of a named string");
    }
}

void CompileShaderIncludeARB(Context& context, GLuint shader, GLsizei count, const GLchar* const* path,
                             const GLint* length) {
    ShaderObject* object = findShader(context, shader);
    require(object != nullptr, GL_INVALID_OPERATION, "{} is not the name of a shader", shader);
    require(count >= 0, GL_INVALID_VALUE, "the count {} is negative", count);
    require(path != nullptr || count == 0, GL_INVALID_VALUE, "the array of paths is null");
    std::vector<std::string> searchPaths;
    for (GLsizei i = 0; i < count; ++i) {
        require(path[i] != nullptr, GL_INVALID_VALUE, "path {} is null", i);
        const GLint size = length ? length[i] : -1;
        // The root is the one location whose path ends in a slash, and a name for no string.
        searchPaths.push_back(countedString(size, path[i]) == "/" ? "" : locationNamed(size, path[i]));
    }
    compileShader(context, *object, std::move(searchPaths));
}

}  // namespace tessera::gl
