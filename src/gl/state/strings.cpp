// glGetString and the list of extensions.
#include <atomic>

#include "gl/state/tables.h"
#include "languages/spirv/compiler.h"
#include "support/text.h"

namespace tessera::gl {
namespace {

std::string extensionList(const Context& context) {
    require(!context.isCore(), GL_INVALID_ENUM, "a core context lists its extensions through glGetStringi");
    std::string list;
    for (const char* name : context.extensionNames()) list += text("{} ", name);
    return list;
}

std::string versionString(const Context& context) {
    const int major = context.version / 10, minor = context.version % 10;
    if (context.isEs()) return text("OpenGL ES {}.{} Tessera " TESSERA_VERSION, major, minor);
    if (context.isEs1()) return "OpenGL ES-CM 1.1 Tessera " TESSERA_VERSION;
    const char* profile = context.isCore() ? "Core" : "Compatibility";
    return text("{}.{} ({} Profile) Tessera " TESSERA_VERSION, major, minor, profile);
}

std::string languageString(const Context& context) {
    const unsigned version = context.languageVersion();
    return text("{}{}.{:02}", context.isEs() ? "OpenGL ES GLSL ES " : "", version / 100, version % 100);
}

std::string stringState(Context& context, GLenum name) {
    requireEnum(context.knows(name), name, "string");
    switch (name) {
    case GL_EXTENSIONS: return extensionList(context);
    case GL_RENDERER: return text("Tessera ({})", context.device.description());
    case GL_SHADING_LANGUAGE_VERSION: return languageString(context);
    case GL_VENDOR: return "Tessera";
    case GL_VERSION: return versionString(context);
    default: failEnum(name, "string");
    }
}

// Clients keep these strings beyond the life of their context. There are only a handful, and the list has no lock that
// a fork could catch held.
const char* permanent(std::string string) {
    struct Node {
        std::string string;
        const Node* next;
    };
    static std::atomic<const Node*> first = nullptr;
    for (const Node* node = first; node; node = node->next) {
        if (node->string == string) return node->string.c_str();
    }
    auto* added = new Node{std::move(string), first};
    while (!first.compare_exchange_weak(added->next, added)) continue;
    return added->string.c_str();
}

const GLubyte* asBytes(const char* string) { return reinterpret_cast<const GLubyte*>(string); }

}  // namespace

const GLubyte* GetString(Context& context, GLenum name) {
    if (name == GL_PROGRAM_ERROR_STRING_ARB && context.knows(name)) return asBytes(programErrorString(context));
    return asBytes(permanent(stringState(context, name)));
}

const GLubyte* GetStringi(Context& context, GLenum name, GLuint index) {
    if (name == GL_SHADING_LANGUAGE_VERSION && !context.isEs()) {
        std::vector<std::string> names = context.languageVersionNames();
        require(index < names.size(), GL_INVALID_VALUE, "index {} is beyond the {} versions", index, names.size());
        return asBytes(permanent(std::move(names[index])));
    }
    if (name == GL_SPIR_V_EXTENSIONS && context.knows(name)) {
        const std::span names = spirv::extensionNames();
        require(index < names.size(), GL_INVALID_VALUE, "index {} is beyond the {} extensions", index, names.size());
        return asBytes(names[index]);
    }
    requireEnum(name == GL_EXTENSIONS, name, "indexed string");
    const std::vector<const char*> names = context.extensionNames();
    require(index < names.size(), GL_INVALID_VALUE, "index {} is beyond the {} extensions", index, names.size());
    return asBytes(names[index]);
}

}  // namespace tessera::gl
