// A fuzzer's input as a sequence of decisions, and program text made from it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tessera::fuzz {

class Choices {
public:
    explicit Choices(std::span<const uint8_t> bytes) : bytes_(bytes) {}
    bool exhausted() const { return bytes_.empty(); }

    // Zero once the input has run out.
    size_t below(size_t count) {
        size_t value = 0;
        for (size_t range = 1; range < count && !exhausted(); range <<= 8, bytes_ = bytes_.subspan(1))
            value = value << 8 | bytes_[0];
        return value % count;
    }

    template <class Range>
    const auto& among(const Range& range) {
        return std::data(range)[below(std::size(range))];
    }

private:
    std::span<const uint8_t> bytes_;
};

// An input that starts as text is taken as it is, so that ordinary files serve as a corpus. Any other changes a few
// words of a sample, which takes even random bytes past the first token.
inline std::string programText(std::span<const uint8_t> input, std::span<const std::string_view> samples) {
    if (input.empty() || (input[0] >= '!' && input[0] <= '/')) return {input.begin(), input.end()};
    Choices choices(input);
    std::vector<std::string_view> words;
    for (std::string_view rest = choices.among(samples); !rest.empty(); rest.remove_prefix(words.back().size())) {
        words.push_back(rest.substr(0, std::max<size_t>(rest.find_first_of(" \n.,;()[]{}"), 1)));
    }
    for (size_t edits = choices.below(5); edits > 0; --edits) {
        const std::string_view replacement = choices.among(words);
        words[choices.below(words.size())] = replacement;
    }
    std::string text;
    for (const std::string_view word : words) text += word;
    return text;
}

}  // namespace tessera::fuzz
