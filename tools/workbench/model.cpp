#include "tools/workbench/model.h"

#include <assimp/DefaultIOSystem.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <cmath>
#include <span>
#include <stdexcept>

namespace tessera::workbench {
namespace {

constexpr std::pair<std::string_view, Shape (*)()> kShapes[] = {
    {"sphere", [] { return sphere(96); }},
    {"cube", cube},
    {"torus", [] { return torus(0.3f); }},
    {"knot", knot},
    {"square", kit::square},
    {"points", [] { return Shape(); }},
};

// Notes the files that a model refers to, such as its materials.
class WatchedFiles final : public Assimp::IOSystem {
public:
    explicit WatchedFiles(Inputs& inputs) : inputs_(inputs) {}

    Assimp::IOStream* Open(const char* path, const char* mode) override {
        inputs_.insert(path);
        return files_.Open(path, mode);
    }
    bool Exists(const char* path) const override { return files_.Exists(path); }
    char getOsSeparator() const override { return '/'; }
    void Close(Assimp::IOStream* stream) override { files_.Close(stream); }

private:
    Inputs& inputs_;
    Assimp::DefaultIOSystem files_;
};

vec3 vectorAt(const aiVector3D* vectors, unsigned index) {
    return vectors ? vec3(vectors[index].x, vectors[index].y, vectors[index].z) : vec3(0);
}

Shape shapeOf(const aiMesh& mesh, const aiMaterial& material, const aiMatrix4x4& placement) {
    aiColor4D materialColor(1, 1, 1, 1);
    material.Get(AI_MATKEY_COLOR_DIFFUSE, materialColor);
    mat4 transform;
    for (int i = 0; i < 16; ++i) transform[i / 4][i % 4] = placement[i % 4][i / 4];
    const mat3 forNormals = normalMatrix(transform);
    const auto direction = [](vec3 vector) { return glm::length(vector) > 0 ? glm::normalize(vector) : vec3(0); };
    Shape shape;
    for (unsigned i = 0; i < mesh.mNumVertices; ++i) {
        const aiColor4D color = mesh.mColors[0] ? mesh.mColors[0][i] : materialColor;
        shape.vertices.push_back({transform * vec4(vectorAt(mesh.mVertices, i), 1),
                                  vectorAt(mesh.mTextureCoords[0], i),
                                  direction(forNormals * vectorAt(mesh.mNormals, i)),
                                  direction(mat3(transform) * vectorAt(mesh.mTangents, i)),
                                  {color.r, color.g, color.b, color.a}});
    }
    const bool isMirrored = glm::determinant(transform) < 0;
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
        if (face.mNumIndices != 3) continue;
        for (const int corner : {0, isMirrored ? 2 : 1, isMirrored ? 1 : 2})
            shape.indices.push_back(face.mIndices[corner]);
    }
    return shape;
}

tool::Defines macrosFor(bool hasCoordinates, bool hasColors) {
    tool::Defines macros = {{"MODEL_VERTEX_NORMAL", "v_normal"}, {"MODEL_VERTEX_TEXCOORD", "v_texcoord"}};
    if (hasCoordinates) macros["MODEL_VERTEX_TANGENT"] = "v_tangent";
    if (hasColors) macros["MODEL_VERTEX_COLOR"] = "v_color";
    return macros;
}

// Two triangles that came from one quad, (a, b, c) and (a, c, d), become that again. A lone one repeats a corner.
std::vector<uint32_t> asQuads(std::span<const uint32_t> triangles) {
    std::vector<uint32_t> quads;
    for (; !triangles.empty(); triangles = triangles.subspan(3)) {
        const bool isPair = triangles.size() >= 6 && triangles[3] == triangles[0] && triangles[4] == triangles[2];
        quads.insert(quads.end(), {triangles[0], triangles[1], triangles[2], triangles[isPair ? 5 : 2]});
        if (isPair) triangles = triangles.subspan(3);
    }
    return quads;
}

}  // namespace

Model::Model(const std::string& name, int pointCount, Inputs& inputs, std::string& notes) : pointCount_(pointCount) {
    const auto* builtIn = std::ranges::find(kShapes, name, &std::pair<std::string_view, Shape (*)()>::first);
    if (builtIn != std::end(kShapes)) {
        meshes.push_back(append(builtIn->second()));
    } else if (!name.empty()) {
        import(name, inputs, notes);
    }
    const float bottom = fitIntoUnitBall();
    Shape ground = kit::ground();
    for (Vertex& vertex : ground.vertices) vertex.position = 4.0f * vertex.position + bottom * kAxisY;
    floor = append(ground);
    floor.macros["FLOOR"] = "1";
    square = append(kit::square());
    square.macros.clear();

    const auto upload = [](GLuint buffer, const auto& items) {
        glNamedBufferData(buffer, std::ssize(std::as_bytes(std::span(items))), items.data(), GL_STATIC_DRAW);
    };
    upload(vertices_, shape_.vertices);
    upload(indices_, shape_.indices);
    shape_ = {};
}

Mesh Model::append(const Shape& shape) {
    const auto add = [&](const std::vector<uint32_t>& indices) {
        const Mesh::Range range = {shape_.indices.size(), indices.size()};
        for (const uint32_t index : indices)
            shape_.indices.push_back(static_cast<uint32_t>(shape_.vertices.size()) + index);
        return range;
    };
    Mesh mesh = {add(shape.indices), add(asQuads(shape.indices)), macrosFor(true, false)};
    shape_.vertices.insert(shape_.vertices.end(), shape.vertices.begin(), shape.vertices.end());
    return mesh;
}

void Model::import(const std::string& path, Inputs& inputs, std::string& notes) {
    inputs.insert(path);
    if (!std::filesystem::exists(path)) {
        std::string names;
        for (const auto& [name, make] : kShapes) names += " " + std::string(name);
        throw std::runtime_error(path + " is neither a file nor one of:" + names);
    }
    Assimp::Importer importer;
    importer.SetIOHandler(new WatchedFiles(inputs));
    importer.SetPropertyFloat(AI_CONFIG_PP_GSN_MAX_SMOOTHING_ANGLE, 60);
    const aiScene* scene = importer.ReadFile(path, aiProcess_ValidateDataStructure | aiProcess_Triangulate |
                                                       aiProcess_SortByPType | aiProcess_GenSmoothNormals |
                                                       aiProcess_CalcTangentSpace | aiProcess_JoinIdenticalVertices);
    if (!scene) throw std::runtime_error("cannot read " + path + ": " + importer.GetErrorString());

    MaterialReader reader(*scene, path, inputs, notes);
    std::vector<std::pair<const aiNode*, aiMatrix4x4>> nodes = {{scene->mRootNode, scene->mRootNode->mTransformation}};
    for (size_t i = 0; i < nodes.size(); ++i) {
        const auto [node, placement] = nodes[i];
        for (const aiNode* child : std::span(node->mChildren, node->mNumChildren))
            nodes.emplace_back(child, placement * child->mTransformation);
        for (const unsigned index : std::span(node->mMeshes, node->mNumMeshes)) {
            const aiMesh& source = *scene->mMeshes[index];
            const aiMaterial& material = *scene->mMaterials[source.mMaterialIndex];
            const Shape shape = shapeOf(source, material, placement);
            if (shape.indices.empty()) continue;
            Mesh& mesh = meshes.emplace_back(append(shape));
            mesh.material = reader.read(material);
            mesh.macros = macrosFor(source.HasTextureCoords(0), source.HasVertexColors(0));
            mesh.macros.merge(mesh.material.macros());
            for (const aiString* name : {&node->mName, &source.mName})
                mesh.macros["MODEL_NAME_" + macroName(name->C_Str())] = "1";
        }
    }
    if (meshes.empty()) throw std::runtime_error(path + " has no triangles");
}

// It moves the vertices. A matrix that scaled them would change the length of normals, which many shaders rely on.
// Returns the height of the lowest.
float Model::fitIntoUnitBall() {
    if (shape_.vertices.empty()) return -1;
    vec3 low(INFINITY), high(-INFINITY);
    for (const Vertex& vertex : shape_.vertices) {
        low = glm::min(low, vertex.position);
        high = glm::max(high, vertex.position);
    }
    const vec3 centre = (low + high) / 2.0f;
    float radius = 0;
    for (const Vertex& vertex : shape_.vertices) radius = std::max(radius, glm::distance(vertex.position, centre));
    if (radius == 0) radius = 1;
    for (Vertex& vertex : shape_.vertices) vertex.position = (vertex.position - centre) / radius;
    return (low.y - centre.y) / radius;
}

void Model::bindBuffers() const {
    glBindBuffer(GL_ARRAY_BUFFER, vertices_);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices_);
}

void Model::draw(const Mesh& mesh, int patchCorners) const {
    if (patchCorners != 0) glPatchParameteri(GL_PATCH_VERTICES, patchCorners);
    if (mesh.triangles.count == 0) return glDrawArrays(patchCorners != 0 ? GL_PATCHES : GL_POINTS, 0, pointCount_);
    const auto [first, count] = patchCorners == 4 ? mesh.quads : mesh.triangles;
    glDrawElements(patchCorners != 0 ? GL_PATCHES : GL_TRIANGLES, static_cast<GLsizei>(count), GL_UNSIGNED_INT,
                   reinterpret_cast<const void*>(first * sizeof(uint32_t)));
}

}  // namespace tessera::workbench
