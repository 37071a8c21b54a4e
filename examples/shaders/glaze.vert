// tessera view examples/shaders/glaze.vert examples/shaders/glaze.frag
attribute vec3 position, normal;
uniform mat4 modelViewMatrix, projectionMatrix;
uniform mat3 normalMatrix;
varying vec3 viewPosition, viewNormal;

void main() {
    viewPosition = (modelViewMatrix * vec4(position, 1)).xyz;
    viewNormal = normalMatrix * normal;
    gl_Position = projectionMatrix * vec4(viewPosition, 1);
}
