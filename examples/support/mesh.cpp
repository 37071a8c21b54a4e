// Uploads and draws meshes.
#include "examples/support/mesh.h"

#include <cstddef>

#include "examples/support/program.h"

namespace gallery {
namespace {

constexpr GLsizei kStride = sizeof(Vertex);

const void* at(size_t offset) { return reinterpret_cast<const void*>(offset); }

}  // namespace

Mesh::Mesh(const Shape& shape) : indexCount(static_cast<GLsizei>(shape.indices.size())) {
    glGenBuffers(1, &vertices_);
    glGenBuffers(1, &indices_);
    bindBuffers();
    glBufferData(GL_ARRAY_BUFFER, std::ssize(shape.vertices) * kStride, shape.vertices.data(), GL_STATIC_DRAW);
    const std::vector<GLushort> indices(shape.indices.begin(), shape.indices.end());
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, std::ssize(indices) * 2, indices.data(), GL_STATIC_DRAW);
}

void Mesh::bindBuffers() const {
    glBindBuffer(GL_ARRAY_BUFFER, vertices_);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices_);
}

void Mesh::bind() const {
    bindBuffers();
    glVertexAttribPointer(kPosition, 3, GL_FLOAT, false, kStride, at(offsetof(Vertex, position)));
    glVertexAttribPointer(kNormal, 3, GL_FLOAT, false, kStride, at(offsetof(Vertex, normal)));
    glVertexAttribPointer(kUv, 2, GL_FLOAT, false, kStride, at(offsetof(Vertex, uv)));
    glVertexAttribPointer(kTangent, 3, GL_FLOAT, false, kStride, at(offsetof(Vertex, tangent)));
    for (const Attribute attribute : {kPosition, kNormal, kUv, kTangent}) glEnableVertexAttribArray(attribute);
}

void Mesh::draw() const {
    bind();
    drawBound();
}

void Mesh::drawConventional() const {
    bindBuffers();
    glVertexPointer(3, GL_FLOAT, kStride, at(offsetof(Vertex, position)));
    glNormalPointer(GL_FLOAT, kStride, at(offsetof(Vertex, normal)));
    glTexCoordPointer(2, GL_FLOAT, kStride, at(offsetof(Vertex, uv)));
    for (const GLenum array : {GL_VERTEX_ARRAY, GL_NORMAL_ARRAY, GL_TEXTURE_COORD_ARRAY}) glEnableClientState(array);
    drawBound();
}

}  // namespace gallery
