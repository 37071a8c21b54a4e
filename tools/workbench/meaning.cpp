// The names that tutorials, Shadertoy, glslViewer and three.js give to the same things.
#include "tools/workbench/meaning.h"

#include <regex>
#include <stdexcept>

namespace tessera::workbench {
namespace {

struct Convention {
    Meaning meaning;
    const char* name;
    const char* stems;  // a regular expression, in lower case and without underscores
};

constexpr Convention kConventions[] = {
    {Meaning::Position, "position", "(vert(ex)?)?pos(ition)?|vert(ex)?"},
    {Meaning::Normal, "normal", "(vert(ex)?)?norm(al)?"},
    {Meaning::Color, "color", "(vert(ex)?)?col(ou?r)?"},
    {Meaning::TextureCoordinate, "texcoord", "(vert(ex)?)?(uv|st|tex(ture)?coord(inate)?s?)0?"},
    {Meaning::Tangent, "tangent", "(vert(ex)?)?tangent"},
    {Meaning::Model, "model", "(m|model|world)(mat(rix)?)?"},
    {Meaning::View, "view", "(v|view)(mat(rix)?)?"},
    {Meaning::Projection, "projection", "(p|proj(ection)?)(mat(rix)?)?"},
    {Meaning::ModelView, "modelview", "(mv|(model|world)view)(mat(rix)?)?"},
    {Meaning::ViewProjection, "viewprojection", "(vp|viewproj(ection)?)(mat(rix)?)?"},
    {Meaning::ModelViewProjection, "mvp", "(mvp|(model|world)viewproj(ection)?)(mat(rix)?)?|matrix"},
    {Meaning::InverseView, "inverseview", "inv(erse)?view(mat(rix)?)?"},
    {Meaning::InverseProjection, "inverseprojection", "inv(erse)?proj(ection)?(mat(rix)?)?"},
    {Meaning::LightMatrix, "lightmatrix", "lightmatrix"},
    {Meaning::CubeFace, "cubeface", "cubeface"},
    {Meaning::NormalMatrix, "normalmatrix", "(n|normal)mat(rix)?"},
    {Meaning::Camera, "camera", "(camera|eye)(pos(ition)?)?|viewpos(ition)?"},
    {Meaning::Near, "near", "cameranear(clip)?"},
    {Meaning::Far, "far", "camerafar(clip)?"},
    {Meaning::Time, "time", "(global)?time|channeltime[0-3]"},
    {Meaning::TimeStep, "timestep", "delta|timedelta|deltatime"},
    {Meaning::Frame, "frame", "frame"},
    {Meaning::Resolution, "resolution", "resolution"},
    {Meaning::Mouse, "mouse", "mouse"},
    {Meaning::FrameRate, "framerate", "framerate"},
    {Meaning::Date, "date", "date"},
    {Meaning::PyramidDepth, "pyramiddepth", "pyramiddepth"},
    {Meaning::PyramidLevels, "pyramidlevels", "pyramidtotaldepth"},
    {Meaning::PyramidRises, "pyramidupscaling", "pyramidupscaling"},
};

Storage storageOf(Meaning meaning) { return meaning <= Meaning::Tangent ? Storage::Attribute : Storage::Uniform; }

// u_time, uTime and iTime are all "time".
std::string withoutPrefix(const std::string& name) {
    static const std::regex kPrefix("^(a|i|in|u|v|f|frag|attr)(_|(?=[A-Z]))");
    return std::regex_replace(name, kPrefix, "");
}

}  // namespace

std::optional<Meaning> meaningOf(const std::string& name, Storage storage, const Assignments& bindings) {
    using tool::simplified;
    static const auto kPatterns = [] {
        std::map<Meaning, std::regex> patterns;
        for (const Convention& convention : kConventions) patterns.emplace(convention.meaning, convention.stems);
        return patterns;
    }();
    const auto bound = bindings.find(name);
    const std::string spellings[] = {simplified(name), simplified(withoutPrefix(name))};
    for (const std::string& spelling : spellings) {
        for (const Convention& convention : kConventions) {
            if (storageOf(convention.meaning) != storage) continue;
            if (bound != bindings.end() ? bound->second == convention.name
                                        : std::regex_match(spelling, kPatterns.at(convention.meaning)))
                return convention.meaning;
        }
    }
    if (bound == bindings.end()) return std::nullopt;
    throw std::runtime_error("--bind " + name + "=" + bound->second + ": the choices are " + meaningNames(storage));
}

std::string meaningNames(Storage storage) {
    std::string names;
    for (const Convention& convention : kConventions) {
        if (storageOf(convention.meaning) == storage)
            names += (names.empty() ? "" : ", ") + std::string(convention.name);
    }
    return names;
}

std::optional<std::string> samplerMeasuredBy(const std::string& uniform) {
    static const std::regex kPattern(R"((\w+)Resolution(?:\[(\d+)\])?)");
    std::smatch match;
    if (!std::regex_match(uniform, match, kPattern)) return std::nullopt;
    return match.str(1) + match.str(2);
}

}  // namespace tessera::workbench
