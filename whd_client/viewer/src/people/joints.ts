/** From a body's joints to the rows of skinning matrices that skinning.glsl reads. */

import { DataTexture, FloatType, Matrix4, RGBAFormat, type SkinnedMesh, type Vector3 } from "three";

/** From y up and facing +z to z up and facing +x. */
const TO_CITY = new Matrix4().set(0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1);
const FLOATS = 12; // for each joint: the top three rows of its matrix, a texel each

export class Joints {
  readonly count: number;
  readonly #skin: SkinnedMesh;
  readonly #root: Vector3; // at rest

  constructor(skin: SkinnedMesh) {
    this.#skin = skin;
    this.count = skin.skeleton.bones.length;
    this.#root = skin.skeleton.bones[0].position.clone();
  }

  /** Takes the root's shift and then a quaternion for each joint. Says whether they fit. */
  take(pose: Float32Array): boolean {
    if (pose.length !== 3 + 4 * this.count) return false;
    const { bones } = this.#skin.skeleton;
    bones[0].position.fromArray(pose).add(this.#root);
    for (const [joint, bone] of bones.entries()) {
      bone.quaternion.fromArray(pose, 3 + 4 * joint).normalize();
    }
    return true;
  }

  /** Writes how the bones stand now into a row of a `poseTexture`. */
  write(texture: DataTexture, row: number): void {
    const { bones, boneInverses } = this.#skin.skeleton;
    const texels = texture.image.data as Float32Array;
    const matrix = new Matrix4();
    bones[0].updateMatrixWorld(true);
    for (const [joint, bone] of bones.entries()) {
      matrix.multiplyMatrices(TO_CITY, bone.matrixWorld).multiply(boneInverses[joint]).transpose();
      texels.set(matrix.elements.slice(0, FLOATS), FLOATS * (row * this.count + joint));
    }
    texture.needsUpdate = true;
  }
}

export function poseTexture({ count }: Joints, rows: number): DataTexture {
  const texels = new Float32Array(FLOATS * count * rows);
  const texture = new DataTexture(texels, 3 * count, rows, RGBAFormat, FloatType);
  texture.needsUpdate = true;
  return texture;
}
