// Reads just enough of a shader to tell which conventions it follows. Conditions are not evaluated.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace tessera::tool {

// The words and punctuation of a text, without its comments.
class Words {
public:
    explicit Words(std::string_view text);

    size_t size() const { return words_.size(); }
    // Empty outside the text, on either side.
    const std::string& operator[](size_t index) const;

    bool has(std::string_view word) const { return distinct_.contains(word); }
    bool hasSequence(std::initializer_list<std::string_view> sequence) const;
    // A variable or a function, outside all functions.
    bool declares(std::string_view name) const { return globals_.contains(name); }
    // Other than as a default, under an #ifndef of its own name.
    bool definesMacro(std::string_view name) const { return macros_.contains(name); }
    bool testsMacro(std::string_view name) const { return tested_.contains(name); }

private:
    using Names = std::set<std::string, std::less<>>;

    void noteDirective();
    void noteCode();

    std::vector<std::string> words_;
    Names distinct_, globals_, macros_, tested_;
    int depth_ = 0;  // of brackets of any kind
    bool inInitializer_ = false;
};

// In lower case, and with only its letters and digits.
std::string simplified(std::string_view name);

}  // namespace tessera::tool
