#include "tools/workbench/cube_map.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace tessera::workbench {
namespace {

namespace fs = std::filesystem;

// Where each face lies in one picture, in faces from the top left.
struct Layout {
    ivec2 shape;
    std::array<ivec2, kFaceCount> cells;
    bool turnsLast = false;
};

constexpr Layout kLayouts[] = {
    {{4, 3}, {{{2, 1}, {0, 1}, {1, 0}, {1, 2}, {1, 1}, {3, 1}}}},
    {{3, 4}, {{{2, 1}, {0, 1}, {1, 0}, {1, 2}, {1, 1}, {1, 3}}}, true},
    {{6, 1}, {{{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 0}, {5, 0}}}},
    {{1, 6}, {{{0, 0}, {0, 1}, {0, 2}, {0, 3}, {0, 4}, {0, 5}}}},
};

constexpr std::array<std::array<std::string_view, 3>, kFaceCount> kFaceNames = {{{"px", "posx", "right"},
                                                                                 {"nx", "negx", "left"},
                                                                                 {"py", "posy", "top"},
                                                                                 {"ny", "negy", "bottom"},
                                                                                 {"pz", "posz", "front"},
                                                                                 {"nz", "negz", "back"}}};

CubeMap byTexel(int side, const std::function<vec4(int face, ivec2 place)>& color) {
    CubeMap cube = {side};
    for (int face = 0; face < kFaceCount; ++face) {
        for (int i = 0; i < side * side; ++i) cube.texels.push_back(color(face, {i % side, i / side}));
    }
    return cube;
}

vec3 towards(int face, ivec2 place, int side) {
    return axesOfFace(face) * vec3((2.0f * vec2(place) + 1.0f) / static_cast<float>(side) - 1.0f, 1);
}

CubeMap fromPanorama(const Texels& panorama) {
    const ivec2 size = panorama.size;
    return CubeMap::paint(std::clamp(size.x / 4, 1, 1024), [&](vec3 direction) {
        const vec2 angles = {0.5f + std::atan2(direction.x, -direction.z) / (2 * kPi),
                             std::acos(std::clamp(direction.y, -1.0f, 1.0f)) / kPi};
        const vec2 place = angles * vec2(size) - 0.5f, weight = glm::fract(place);
        const auto at = [&](int right, int down) {
            const ivec2 texel = ivec2(glm::floor(place)) + ivec2(right, down);
            return panorama.at({(texel.x + size.x) % size.x, std::clamp(texel.y, 0, size.y - 1)});
        };
        return glm::mix(glm::mix(at(0, 0), at(1, 0), weight.x), glm::mix(at(0, 1), at(1, 1), weight.x), weight.y);
    });
}

CubeMap fromPicture(const Texels& picture) {
    for (const Layout& layout : kLayouts) {
        const int side = picture.size.x / layout.shape.x;
        if (side * layout.shape != picture.size) continue;
        return byTexel(side, [&](int face, ivec2 place) {
            const bool turns = layout.turnsLast && face == kFaceCount - 1;
            return picture.at(side * layout.cells[face] + (turns ? side - 1 - place : place));
        });
    }
    return fromPanorama(picture);
}

// Empty if the path is a whole cube map.
std::vector<std::string> filesOfFaces(const fs::path& path) {
    std::vector<std::string> files(kFaceCount);
    if (!fs::is_directory(path)) {
        for (int face = 0; face < kFaceCount; ++face) {
            const std::string name = path.stem().string() + "_" + std::to_string(face) + path.extension().string();
            files[face] = face == 0 ? path : path.parent_path() / name;
        }
        return std::ranges::all_of(files, [](const fs::path& file) { return fs::exists(file); }) ? files
                                                                                                 : decltype(files)();
    }
    for (int face = 0; face < kFaceCount; ++face) {
        for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
            if (std::ranges::count(kFaceNames[face], tool::simplified(entry.path().stem().string())) != 0)
                files[face] = std::max(files[face], entry.path().string());
        }
        if (files[face].empty())
            throw std::runtime_error(path.string() + " has no picture called " + std::string(kFaceNames[face][0]));
    }
    return files;
}

}  // namespace

mat3 axesOfFace(int face) {
    const vec3 out = mat3(face % 2 == 0 ? 1 : -1)[face / 2], down = out.y == 0 ? -kAxisY : out.y * kAxisZ;
    return {glm::cross(out, down), down, out};
}

CubeMap CubeMap::paint(int side, const std::function<vec4(vec3)>& color) {
    return byTexel(side, [&](int face, ivec2 place) { return color(glm::normalize(towards(face, place, side))); });
}

CubeMap CubeMap::load(const std::string& path, Inputs& inputs) {
    inputs.insert(path);
    std::vector<Texels> faces;
    for (const std::string& file : filesOfFaces(path)) {
        inputs.insert(file);
        faces.push_back(loadTexels(file));
        if (faces.back().size != ivec2(faces[0].size.x))
            throw std::runtime_error(file + ": the faces of a cube map must be squares of one size");
    }
    if (faces.empty()) return fromPicture(loadTexels(path));
    return byTexel(faces[0].size.x, [&](int face, ivec2 place) { return faces[face].at(place); });
}

std::array<vec3, 9> CubeMap::irradiance() const {
    std::array<glm::dvec3, 9> sums = {};
    double sphere = 0;
    for (size_t i = 0; i < texels.size(); ++i) {
        const size_t row = i / side;
        const vec3 ray = towards(static_cast<int>(row / side), ivec2(i % side, row % side), side);
        const float length = glm::length(ray), x = ray.x / length, y = ray.y / length, z = ray.z / length;
        const double area = 1 / (length * length * length);
        const double harmonics[] = {0.282095,
                                    -0.488603 * y,
                                    0.488603 * z,
                                    -0.488603 * x,
                                    1.092548 * x * y,
                                    -1.092548 * y * z,
                                    0.315392 * (3 * z * z - 1),
                                    -1.092548 * x * z,
                                    0.546274 * (x * x - y * y)};
        for (size_t k = 0; k < sums.size(); ++k) sums[k] += glm::dvec3(texels[i]) * (harmonics[k] * area);
        sphere += area;
    }
    std::array<vec3, 9> result;
    for (size_t k = 0; k < sums.size(); ++k)
        result[k] = sums[k] * (4 * kPi / sphere) * (k == 0 ? 1.0 : k < 4 ? 2.0 / 3 : 0.25);
    return result;
}

}  // namespace tessera::workbench
