import {
  type BufferGeometry,
  CircleGeometry,
  Float32BufferAttribute,
  GreaterDepth,
  Group,
  InstancedBufferAttribute,
  InstancedMesh,
  type Material,
  MathUtils,
  Matrix4,
  MeshBasicMaterial,
  MeshLambertMaterial,
} from "three";
import type { MotionRow } from "../net/streams";
import { dispose } from "../stage/dispose";
import { extend } from "../stage/shaders";
import { Layer } from "../stage/stage";
import { type Body, WALK_FRAMES } from "./body";
import skinning from "./skinning.glsl";

const FULL_STRIDE = 0.9; // m/s from which the walk is shown at its full size
const SHADE = new MeshBasicMaterial({ vertexColors: true, transparent: true, depthWrite: false });

/** Everyone who has one body, drawn together. */
export class Troupe extends Group {
  readonly #body: Body;
  readonly #skin: Material;
  readonly #silhouette: Material;
  #meshes: InstancedMesh[] = [];
  #places = new InstancedBufferAttribute(new Float32Array(), 16);
  #gaits = new InstancedBufferAttribute(new Float32Array(), 2);

  constructor(body: Body) {
    super();
    this.#body = body;
    this.#skin = posed(new MeshLambertMaterial({ vertexColors: true }), body);
    const hidden = { color: "#ff9d2e", depthFunc: GreaterDepth, depthWrite: false, fog: false };
    this.#silhouette = posed(new MeshBasicMaterial(hidden), body);
  }

  /** The first `marked` of the people show through whatever hides them. */
  show(people: MotionRow[], marked: number): void {
    if (!this.#meshes.length || people.length > this.#places.count)
      this.#grow(2 * people.length + 1);
    const place = new Matrix4();
    for (const [index, { x, y, z, heading, speed, phase }] of people.entries()) {
      place.makeRotationZ(heading).setPosition(x, y, z);
      place.toArray(this.#places.array, 16 * index);
      this.#gaits.setXY(index, phase % 1, MathUtils.clamp(speed / FULL_STRIDE, 0, 1));
    }
    this.#places.needsUpdate = this.#gaits.needsUpdate = true;
    for (const mesh of this.#meshes) {
      mesh.count = mesh.material === this.#silhouette ? marked : people.length;
      mesh.visible = mesh.count > 0;
    }
  }

  #grow(capacity: number): void {
    this.#meshes.forEach(dispose);
    this.#places = new InstancedBufferAttribute(new Float32Array(16 * capacity), 16);
    this.#gaits = new InstancedBufferAttribute(new Float32Array(2 * capacity), 2);
    const geometry = this.#body.geometry.clone().setAttribute("gait", this.#gaits);
    this.#meshes = [
      this.#instances(geometry, this.#skin, Layer.People),
      this.#instances(geometry, this.#silhouette, Layer.Silhouettes),
      this.#instances(shade(), SHADE, Layer.People),
    ];
    this.add(...this.#meshes);
  }

  #instances(geometry: BufferGeometry, material: Material, renderOrder: Layer): InstancedMesh {
    const settings = { instanceMatrix: this.#places, frustumCulled: false, receiveShadow: true };
    return Object.assign(new InstancedMesh(geometry, material, 0), settings, { renderOrder });
  }
}

function posed(material: Material, { poses }: Body): Material {
  return extend(material, {
    uniforms: { poses: { value: poses } },
    vertex: {
      common: `#define WALK_FRAMES ${WALK_FRAMES}\n${skinning}`,
      uv_vertex: "mat3x4 skin = skinning();",
      beginnormal_vertex: "objectNormal = vec4(objectNormal, 0.0) * skin;",
      begin_vertex: "transformed = vec4(transformed, 1.0) * skin;",
    },
  });
}

/** A soft spot under the feet. True shadows would have the town's drawn anew in each frame. */
function shade(): BufferGeometry {
  const disc = new CircleGeometry(0.55, 12).translate(0, 0, 0.04);
  const colours = new Float32BufferAttribute(4 * disc.getAttribute("position").count, 4);
  return disc.setAttribute("color", colours.setW(0, 0.5));
}
