/** Turns a body's GLB into one geometry and a texture of poses, so that a crowd is one draw call. */

import {
  type AnimationClip,
  AnimationMixer,
  type BufferGeometry,
  DataTexture,
  FloatType,
  Matrix4,
  type Object3D,
  RGBAFormat,
  SkinnedMesh,
} from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

export const WALK_FRAMES = 32;

/** From y up and facing +z to z up and facing +x. */
const TO_CITY = new Matrix4().set(0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1);

export interface Body {
  geometry: BufferGeometry;
  /** A row for each frame of the walk and a last one for standing; three texels for each joint. */
  poses: DataTexture;
}

export async function readBody(glb: ArrayBuffer): Promise<Body> {
  const { scene, animations } = await new GLTFLoader().parseAsync(glb, "");
  const skins: SkinnedMesh[] = [];
  scene.traverse((part) => part instanceof SkinnedMesh && skins.push(part));
  const [walk, stand] = ["walk", "stand"].map((name) => animations.find((c) => c.name === name));
  if (!skins.length || !walk || !stand) throw new Error("It lacks a skin, a walk or a stand.");

  const rows = Array.from({ length: WALK_FRAMES }, (_, frame) =>
    pose(scene, skins[0], walk, frame / WALK_FRAMES),
  );
  rows.push(pose(scene, skins[0], stand, 0));
  const texels = new Float32Array(rows.flat());
  const poses = new DataTexture(texels, rows[0].length / 4, rows.length, RGBAFormat, FloatType);
  poses.needsUpdate = true;
  return { geometry: mergeGeometries(skins.map((skin) => skin.geometry)), poses };
}

/** The top three rows of each joint's skinning matrix, at a share of a clip. */
function pose(root: Object3D, skin: SkinnedMesh, clip: AnimationClip, share: number): number[] {
  const mixer = new AnimationMixer(root);
  mixer.clipAction(clip).play();
  mixer.setTime(share * clip.duration);
  root.updateMatrixWorld(true);
  const { bones, boneInverses } = skin.skeleton;
  const numbers = bones.flatMap((bone, joint) => {
    const matrix = TO_CITY.clone().multiply(bone.matrixWorld).multiply(boneInverses[joint]);
    return matrix.multiply(skin.bindMatrix).transpose().elements.slice(0, 12);
  });
  mixer.stopAllAction();
  return numbers;
}
