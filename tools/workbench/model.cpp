// Loads models.
#include "tools/workbench/model.h"

#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <cmath>
#include <filesystem>
#include <span>
#include <stdexcept>

namespace tessera::workbench {
namespace {

using namespace kit;

constexpr std::pair<std::string_view, Shape (*)()> kShapes[] = {
    {"sphere", [] { return sphere(96); }},
    {"cube", cube},
    {"torus", [] { return torus(0.3f); }},
    {"knot", knot},
    {"square", square},
};

vec3 vectorAt(const aiVector3D* vectors, unsigned index) {
    return vectors ? vec3(vectors[index].x, vectors[index].y, vectors[index].z) : vec3(0);
}

void append(Shape& shape, const aiMesh& mesh, const aiMaterial& material) {
    aiColor4D materialColor(1, 1, 1, 1);
    material.Get(AI_MATKEY_COLOR_DIFFUSE, materialColor);
    const auto first = static_cast<uint32_t>(shape.vertices.size());
    for (unsigned i = 0; i < mesh.mNumVertices; ++i) {
        const aiColor4D color = mesh.mColors[0] ? mesh.mColors[0][i] : materialColor;
        shape.vertices.push_back({vectorAt(mesh.mVertices, i),
                                  vectorAt(mesh.mTextureCoords[0], i),
                                  vectorAt(mesh.mNormals, i),
                                  vectorAt(mesh.mTangents, i),
                                  {color.r, color.g, color.b, color.a}});
    }
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
        if (face.mNumIndices != 3) continue;
        for (const unsigned index : std::span(face.mIndices, 3)) shape.indices.push_back(first + index);
    }
}

}  // namespace

Shape loadModel(const std::string& name) {
    std::string shapeNames;
    for (const auto& [shapeName, make] : kShapes) {
        if (name == shapeName) return make();
        shapeNames += " " + std::string(shapeName);
    }
    if (!std::filesystem::exists(name)) throw std::runtime_error(name + " is neither a file nor one of:" + shapeNames);

    Assimp::Importer importer;
    importer.SetPropertyFloat(AI_CONFIG_PP_GSN_MAX_SMOOTHING_ANGLE, 60);
    const aiScene* scene =
        importer.ReadFile(name, aiProcess_ValidateDataStructure | aiProcess_Triangulate | aiProcess_SortByPType |
                                    aiProcess_PreTransformVertices | aiProcess_GenSmoothNormals |
                                    aiProcess_CalcTangentSpace | aiProcess_JoinIdenticalVertices);
    if (!scene) throw std::runtime_error("cannot read " + name + ": " + importer.GetErrorString());
    Shape shape;
    for (const aiMesh* mesh : std::span(scene->mMeshes, scene->mNumMeshes))
        append(shape, *mesh, *scene->mMaterials[mesh->mMaterialIndex]);
    if (shape.indices.empty()) throw std::runtime_error(name + " has no triangles");
    return shape;
}

void fitIntoUnitBall(Shape& shape) {
    vec3 low(INFINITY), high(-INFINITY);
    for (const Vertex& vertex : shape.vertices) {
        low = glm::min(low, vertex.position);
        high = glm::max(high, vertex.position);
    }
    const vec3 centre = (low + high) / 2.0f;
    float radius = 0;
    for (const Vertex& vertex : shape.vertices) radius = std::max(radius, glm::distance(vertex.position, centre));
    for (Vertex& vertex : shape.vertices) vertex.position = (vertex.position - centre) / (radius > 0 ? radius : 1);
}

}  // namespace tessera::workbench
