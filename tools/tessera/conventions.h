// Recognises the conventions that a shader's text follows.
#pragma once

#include <string_view>
#include <vector>

#include "shader_file.h"

namespace tessera::tool {

// The words and punctuation of a text, without its comments.
class Words {
public:
    explicit Words(std::string_view text);

    size_t size() const { return words_.size(); }
    std::string operator[](size_t index) const { return index < words_.size() ? words_[index] : ""; }
    bool has(std::string_view word) const;
    bool hasVersion() const { return (*this)[0] == "#" && (*this)[1] == "version"; }

private:
    std::vector<std::string> words_;
};

// What goes around a shader from Shadertoy. It is all on line 0, which warnings and a pixel's story leave out.
constexpr const char* kShadertoyHeader =
    "#version 300 es\n#line 0\n"
    "precision highp float; precision highp int; uniform vec3 iResolution, iChannelResolution[4]; "
    "uniform float iTime, iTimeDelta; uniform int iFrame; uniform vec4 iMouse, iDate; "
    "uniform highp sampler2D iChannel0, iChannel1, iChannel2, iChannel3; out vec4 shadertoyColor;\n";
constexpr const char* kShadertoyMain =
    "\n#line 0\n"
    "void main() { vec4 c = vec4(0, 0, 0, 1); mainImage(c, gl_FragCoord.xy); shadertoyColor = vec4(c.rgb, 1); }";

// True if the text needs those. Its own #version then becomes a comment.
bool adoptShadertoy(GLenum stage, std::string& text);

}  // namespace tessera::tool
