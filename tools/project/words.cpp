#include "tools/project/words.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace tessera::tool {
namespace {

bool isLetter(unsigned char c) { return std::isalnum(c) || c == '_'; }

bool isName(const std::string& word) { return !word.empty() && isLetter(word[0]); }

}  // namespace

Words::Words(std::string_view text) {
    bool inDirective = false;
    while (!text.empty()) {
        size_t length = std::max<size_t>(1, std::ranges::find_if_not(text, isLetter) - text.begin());
        if (text.starts_with("//")) {
            length = text.find_first_of("\r\n");
        } else if (text.starts_with("/*")) {
            length = std::min(text.find("*/", 2), text.size()) + 2;
        } else if (text.starts_with('\\')) {
            length = text.starts_with("\\\r\n") ? 3 : 2;
        } else if (text[0] == '\n' || text[0] == '\r') {
            if (std::exchange(inDirective, false)) words_.emplace_back("\n");
        } else if (!std::isspace(static_cast<unsigned char>(text[0]))) {
            distinct_.insert(words_.emplace_back(text.substr(0, length)));
            inDirective |= text[0] == '#';
            inDirective ? noteDirective() : noteCode();
        }
        text.remove_prefix(std::min(length, text.size()));
    }
}

const std::string& Words::operator[](size_t index) const {
    static const std::string kNothing;
    return index < words_.size() ? words_[index] : kNothing;
}

bool Words::hasSequence(std::initializer_list<std::string_view> sequence) const {
    return std::search(words_.begin(), words_.end(), sequence.begin(), sequence.end()) != words_.end();
}

void Words::noteDirective() {
    const auto before = [&](size_t distance) -> const std::string& { return (*this)[size() - 1 - distance]; };
    const std::string& word = before(0);
    if (before(1) == "define" && (before(5) != "ifndef" || before(4) != word)) macros_.insert(word);
    if (before(1) == "ifdef" || before(1) == "ifndef" || before(before(1) == "(" ? 2 : 1) == "defined")
        tested_.insert(word);
}

void Words::noteCode() {
    const std::string &word = words_.back(), &previous = (*this)[size() - 2];
    if (word == "(" || word == "{" || word == "[") ++depth_;
    if (word == ")" || word == "}" || word == "]") depth_ = std::max(depth_ - 1, 0);
    if (depth_ != 0) return;
    if (word == "=" || word == "," || word == ";") inInitializer_ = word == "=";
    if (!inInitializer_ && isName(word) && (isName(previous) || previous == ",")) globals_.insert(word);
}

std::string simplified(std::string_view name) {
    std::string result;
    for (const unsigned char letter : name) {
        if (std::isalnum(letter)) result += static_cast<char>(std::tolower(letter));
    }
    return result;
}

}  // namespace tessera::tool
