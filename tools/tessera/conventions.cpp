// Reads just enough of a shader to tell how it is meant.
#include "conventions.h"

#include <algorithm>
#include <cctype>

namespace tessera::tool {

Words::Words(std::string_view text) {
    const auto isLetter = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
    while (!text.empty()) {
        size_t length = std::max<size_t>(1, std::find_if_not(text.begin(), text.end(), isLetter) - text.begin());
        if (text.starts_with("//")) {
            length = text.find_first_of("\r\n");
        } else if (text.starts_with("/*")) {
            length = std::min(text.find("*/", 2), text.size()) + 2;
        } else if (!std::isspace(static_cast<unsigned char>(text[0]))) {
            words_.emplace_back(text.substr(0, length));
        }
        text.remove_prefix(std::min(length, text.size()));
    }
}

bool Words::has(std::string_view word) const { return std::find(words_.begin(), words_.end(), word) != words_.end(); }

bool adoptShadertoy(GLenum stage, std::string& text) {
    const Words words(withoutMark(text));
    if (stage != GL_FRAGMENT_SHADER || !words.has("mainImage") || words.has("main")) return false;
    if (const size_t at = text.find("#version"); words.hasVersion() && at != std::string::npos)
        text.replace(at, 2, "//");
    return true;
}

}  // namespace tessera::tool
