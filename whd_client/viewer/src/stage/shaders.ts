import type { IUniform, Material } from "three";

/** GLSL to put after the chunks of three.js that the keys name. */
type Additions = Record<string, string>;

interface Extension {
  vertex?: Additions;
  fragment?: Additions;
  uniforms?: Record<string, IUniform>;
}

/** Adds to a built-in material's shaders, which keeps its light, shadow and fog. */
export function extend<M extends Material>(material: M, extension: Extension): M {
  const { vertex = {}, fragment = {}, uniforms } = extension;
  const key = JSON.stringify([vertex, fragment]);
  material.customProgramCacheKey = () => key;
  material.onBeforeCompile = (shader) => {
    shader.vertexShader = insert(shader.vertexShader, vertex);
    shader.fragmentShader = insert(shader.fragmentShader, fragment);
    Object.assign(shader.uniforms, uniforms);
  };
  return material;
}

function insert(source: string, additions: Additions): string {
  return source.replace(/#include <(\w+)>/g, (line, chunk) => `${line}\n${additions[chunk] ?? ""}`);
}
