#include "tools/workbench/controls.h"

#include <nlohmann/json.hpp>
#include <regex>
#include <stdexcept>

#include "tools/tessera/output.h"

namespace tessera::workbench {
namespace {

using Json = nlohmann::ordered_json;

// Empty if no line declares it and has a comment.
std::string commentOn(const std::string& name, const tool::Sources& sources) {
    constexpr size_t kLongestLine = 512;
    const std::regex declaration(R"([^/]*\buniform\b[^/]*\b)" + name + R"(\b[^/;]*;\s*//(.*))");
    for (const tool::ShaderFile& file : sources.files) {
        const std::string& text = file.text;
        for (size_t at = 0; (at = text.find("uniform", at)) != std::string::npos; ++at) {
            const std::string line = text.substr(at, std::min(text.find_first_of("\r\n", at) - at, kLongestLine));
            if (std::smatch match; line.find(name) != std::string::npos && std::regex_match(line, match, declaration))
                return match[1];
        }
    }
    return "";
}

Json readDocument(const std::string& path) {
    if (!std::filesystem::exists(path)) return Json::object();
    const auto limitDepth = [](int depth, Json::parse_event_t, Json&) {
        if (depth > 8) throw std::invalid_argument("it is nested too deeply");
        return true;
    };
    Json document = Json::parse(tool::readFile(path).text, limitDepth);
    if (!document.is_object()) throw std::invalid_argument("it is not an object with an entry for each uniform");
    return document;
}

void withFile(const std::string& path, const std::function<void(Json)>& use) {
    const auto refuse = [&](const std::string& cause) {
        throw std::runtime_error(path + " does not hold controls: " + cause);
    };
    try {
        use(readDocument(path));
    } catch (const Json::exception& error) {
        const std::string cause = error.what();
        refuse(cause.substr(cause.find("] ") + 2));
    } catch (const std::invalid_argument& error) {
        refuse(error.what());
    }
}

}  // namespace

bool readAnnotation(Uniform& uniform, const tool::Sources& sources) {
    static const std::regex kColor("colou?r|tint", std::regex::icase);
    static const std::regex kAnnotation(
        R"(\s*(?:(colou?r)|(-?\d{1,9}(?:\.\d{1,9})?) *\.\. *(-?\d{1,9}(?:\.\d{1,9})?))(?: *= *(\S+(?:, *\S+)*))?(?:\s.*)?)");
    const bool mayBeColor =
        uniform.type.kind == UniformType::Kind::Float && uniform.type.columns == 1 && uniform.type.rows >= 3;
    uniform.isColor = mayBeColor && std::regex_search(uniform.name, kColor);
    if (uniform.name.find_first_of("[.") != std::string::npos) return false;
    const std::string comment = commentOn(uniform.name, sources);
    std::smatch match;
    if (!std::regex_match(comment, match, kAnnotation)) return false;
    uniform.isColor = mayBeColor && match[1].matched;
    if (match[2].matched) uniform.range = {std::stof(match[2]), std::stof(match[3])};
    if (!match[4].matched) return false;
    // A comment that only looks like an annotation is still a valid comment.
    try {
        Uniform annotated = uniform;
        setFromText({&annotated, 1}, uniform.name, match[4]);
        uniform.value = annotated.value;
        return true;
    } catch (const std::runtime_error&) {
        return false;
    }
}

bool loadControls(std::span<Uniform> uniforms, const std::string& path) {
    if (!std::filesystem::exists(path)) return false;
    withFile(path, [&](const Json& document) {
        for (Uniform& uniform : uniforms) {
            if (!isControl(uniform) || !document.contains(uniform.name)) continue;
            const Json& entry = document[uniform.name];
            const std::vector<double> value = entry.at("value");
            if (entry.contains("range"))
                uniform.range = {entry["range"].at(0).get<float>(), entry["range"].at(1).get<float>()};
            // Its type may have changed since.
            if (std::ssize(value) != uniform.components()) continue;
            std::ranges::copy(value, uniform.value.begin());
            uniform.chosen = true;
        }
    });
    return true;
}

void saveControls(std::span<const Uniform> uniforms, const std::string& path) {
    withFile(path, [&](Json document) {
        for (const Uniform& uniform : uniforms) {
            if (!isControl(uniform) || !uniform.chosen) continue;
            Json& entry = document[uniform.name] = {
                {"value", std::vector(uniform.value.begin(), uniform.value.begin() + uniform.components())}};
            if (uniform.range) entry["range"] = {uniform.range->x, uniform.range->y};
        }
        tool::replaceFile(path, document.dump(2) + "\n");
    });
}

}  // namespace tessera::workbench
