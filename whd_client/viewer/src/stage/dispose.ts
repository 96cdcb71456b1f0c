import { InstancedMesh, Mesh, type Object3D } from "three";

/** Takes an object off the stage and frees its geometry. Materials are shared, so they stay. */
export function dispose(object: Object3D | undefined): void {
  object?.removeFromParent().traverse((part) => {
    if (part instanceof Mesh) part.geometry.dispose();
    if (part instanceof InstancedMesh) part.dispose();
  });
}
