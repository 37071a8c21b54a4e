// Splits text into lines as the compiler does, and quotes from it.
#include "inspect/trace/listing.h"

#include <algorithm>
#include <cstdio>

#include "support/text.h"

namespace tessera::inspect {
namespace {

constexpr size_t kLongestQuote = 160;

size_t indentationOf(const std::string& line) { return std::min(line.find_first_not_of(" \t"), line.size()); }

}  // namespace

Listing::Listing(std::string title, pipeline::Stage shaderStage, std::vector<std::string>& sources)
    : files{std::move(title)}, stage(shaderStage) {
    constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
    unsigned version = 110;
    for (std::string& source : sources) {
        if (source.starts_with(kByteOrderMark)) source.erase(0, kByteOrderMark.size());
        while (source.ends_with('\0')) source.pop_back();
        std::vector<SourceLine>& lines = strings.emplace_back();
        uint32_t number = 1, file = 0;
        for (size_t start = 0; start < source.size();) {
            const size_t end = std::min(source.find_first_of("\r\n", start), source.size());
            const std::string& line =
                lines.emplace_back(SourceLine{number++, source.substr(start, end - start), file}).text;
            std::sscanf(line.c_str(), " # version %u", &version);
            if (int length = 0; std::sscanf(line.c_str(), " # line %u%n %*u%n", &number, &length, &length) == 1) {
                // Before GLSL 3.30, the desktop language numbered the directive itself.
                number += version > 100 && version < 300 ? 1 : 0;
                source.replace(start, length, length, ' ');
                if (const std::string_view rest = std::string_view(line).substr(length); rest.starts_with(" // ")) {
                    file = static_cast<uint32_t>(std::ranges::find(files, rest.substr(4)) - files.begin());
                    if (file == files.size()) files.emplace_back(rest.substr(4));
                }
                lines.back().number = 0;
            }
            const std::string_view ending = std::string_view(source).substr(end, 2);
            start = end + (ending == "\r\n" || ending == "\n\r" ? 2 : 1);
        }
    }
}

std::string Spot::token() const {
    const auto start = line->text.begin() + std::min<ptrdiff_t>(column - 1, std::ssize(line->text));
    const bool isWord = start != line->text.end() && isWordCharacter(*start);
    return {start, std::find_if_not(start, line->text.end(), [&](char c) {
                return isWord ? isWordCharacter(c) : std::string_view("+-*/=").find(c) != std::string_view::npos;
            })};
}

std::string Spot::code() const { return line->text.substr(indentationOf(line->text), kLongestQuote); }

std::string Spot::excerpt() const {
    const size_t caret = std::min<size_t>(column - 1, line->text.size());
    const size_t start =
        std::max(std::min(indentationOf(line->text), caret), caret - std::min(caret, kLongestQuote / 2));
    std::string shown = line->text.substr(start, kLongestQuote);
    std::replace(shown.begin(), shown.end(), '\t', ' ');
    const auto characters = std::count_if(shown.begin(), shown.begin() + static_cast<ptrdiff_t>(caret - start),
                                          [](char byte) { return (byte & 0xc0) != 0x80; });
    return text("    {}\n    {}^", shown, std::string(characters, ' '));
}

}  // namespace tessera::inspect
