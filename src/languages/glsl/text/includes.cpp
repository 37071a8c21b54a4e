// The tree of named strings is a sorted map of full paths, in which the children of a location lie together.
#include "languages/glsl/text/includes.h"

#include <algorithm>

#include "languages/glsl/name_table.h"

namespace tessera::glsl {
namespace {

bool isPathCharacter(char c) {
    return c >= ' ' && c <= '~' && std::string_view("\"$'<>@\\`").find(c) == std::string_view::npos;
}

std::string_view parentOf(std::string_view location) { return location.substr(0, location.rfind('/')); }

// The root is the empty location.
std::string walk(std::string_view start, std::string_view path) {
    std::string location(start);
    while (!path.empty()) {
        const std::string_view step = takeUntil(path, '/');
        if (step == "..") {
            location.resize(parentOf(location).size());
        } else if (!step.empty() && step != ".") {
            location.append("/").append(step);
        }
    }
    return location;
}

}  // namespace

bool isValidPath(std::string_view path) {
    return !path.empty() && !path.ends_with('/') && path.find("//") == std::string_view::npos &&
           std::ranges::all_of(path, isPathCharacter);
}

std::optional<std::string> treeLocation(std::string_view path) {
    return path.starts_with('/') && isValidPath(path) ? std::optional(walk("", path)) : std::nullopt;
}

const NamedStrings::value_type* IncludeTree::lookUp(std::string_view directory, std::string_view path,
                                                    Diagnostics& diagnostics, Location at) {
    constexpr size_t kCostOfSearch = 16;
    diagnostics.enforce(kIncludedBound, bytes_ += kCostOfSearch + directory.size() + path.size(), at);
    const std::string location = walk(directory, path);
    if (const auto found = strings_.find(location); found != strings_.end()) {
        if (reached_) reached_->insert(*found);
        diagnostics.enforce(kIncludedBound, bytes_ += found->second.size(), at);
        return &*found;
    }
    const auto child = strings_.lower_bound(location + '/');
    if (child == strings_.end() || !child->first.starts_with(location + '/')) return nullptr;
    if (reached_) reached_->insert(*child);
    diagnostics.fail(at, "'{}' has named strings below it, but is none itself", path);
}

const NamedStrings::value_type& IncludeTree::find(std::string_view path, std::string_view includer,
                                                  Diagnostics& diagnostics, Location at) {
    const bool isAbsolute = path.starts_with('/');
    const NamedStrings::value_type* found = nullptr;
    if (isAbsolute || !includer.empty()) found = lookUp(isAbsolute ? "" : parentOf(includer), path, diagnostics, at);
    for (size_t i = 0; !found && !isAbsolute && i < searchPaths_.size(); ++i)
        found = lookUp(searchPaths_[i], path, diagnostics, at);
    if (!found) diagnostics.fail(at, "there is no named string '{}'{}", path, isAbsolute ? "" : " on the search paths");
    return *found;
}

}  // namespace tessera::glsl
