/** Trees and street furniture: one model, and one draw call, for each kind. They face +x. */

import {
  BoxGeometry,
  BufferAttribute,
  type BufferGeometry,
  Color,
  CylinderGeometry,
  IcosahedronGeometry,
  InstancedMesh,
  MathUtils,
  MeshLambertMaterial,
  Object3D,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Triple } from "../net/streams";
import { chanceAt, pickAt } from "./chance";
import { type ShapeLayer, unpack } from "./view";

const MATERIAL = new MeshLambertMaterial({ vertexColors: true, flatShading: true });
const MOST_FINE_TREES = 1000; // a town with more gets plainer ones
const TINTS = ["#ffffff", "#e2f0d9", "#fff6c8", "#cfe3cf"].map((tint) => new Color(tint));
const [IRON, WOOD, STONE, WHITE, GLASS] = ["#3f484e", "#a9764a", "#cfc8ba", "#efece4", "#a9c7d6"];

/** The parts of each kind's model, given how many there are of it. */
const MODELS: Record<string, (count: number) => BufferGeometry[]> = {
  tree: (count) => [
    column("#7a5c43", 0.2, 0, 3.2, 5),
    crown("#77ab58", 2.2, [0, 0, 4.7], count > MOST_FINE_TREES ? 0 : 1),
    crown("#86b862", 1.5, [1.1, 0.6, 3.9], 0),
    ...(count > MOST_FINE_TREES ? [] : [crown("#6ba052", 1.4, [-1, -0.8, 3.8], 0)]),
  ],
  lamp: () => [
    column(IRON, 0.06, 0, 4.2, 4),
    box("#fff3cf", [0.24, 0.24, 0.34], [0, 0, 4.35]),
    box(IRON, [0.38, 0.38, 0.07], [0, 0, 4.55]),
  ],
  bench: () => [
    box(WOOD, [0.45, 1.7, 0.06], [0, 0, 0.45]),
    box(WOOD, [0.05, 1.7, 0.3], [-0.23, 0, 0.74]),
    ...[-0.7, 0.7].flatMap((y) => [
      box(IRON, [0.06, 0.06, 0.85], [-0.27, y, 0.42]),
      box(IRON, [0.06, 0.06, 0.42], [0.17, y, 0.21]),
    ]),
  ],
  phone: () => [
    box("#c8362e", [0.9, 0.9, 2.3], [0, 0, 1.15]),
    box("#b02d27", [1, 1, 0.16], [0, 0, 2.38]),
    ...[0.85, 1.3, 1.75].flatMap((z) => [
      box(GLASS, [0.92, 0.64, 0.38], [0, 0, z]),
      box(GLASS, [0.64, 0.92, 0.38], [0, 0, z]),
    ]),
  ],
  "bus stop": () => [
    column(IRON, 0.04, 0, 2.7, 4),
    box("#2f6fc0", [0.45, 0.1, 0.45], [0, 0, 2.55]),
    box(WHITE, [0.32, 0.1, 0.45], [0, 0, 1.6]),
  ],
  fountain: () => [
    column(STONE, 1.5, 0, 0.5, 12),
    column("#79b8d9", 1.3, 0, 0.52, 12),
    column(STONE, 0.18, 0, 1.8, 6),
    column(STONE, 0.65, 1.25, 1.4, 10),
  ],
  door: () => [
    box(WHITE, [0.12, 1.7, 2.55], [0, 0, 1.27]),
    ...[-0.36, 0.36].map((y) => box("#5b3d2c", [0.18, 0.69, 2.35], [0, y, 1.18])),
  ],
};

export function props(layers: ShapeLayer[]): InstancedMesh[] {
  return layers.filter(({ kind }) => kind in MODELS).map(instances);
}

function instances({ kind, shapes, headings }: ShapeLayer): InstancedMesh {
  const spots = Array.from(unpack(shapes), ([[[spot]]]) => spot);
  const model = mergeGeometries(MODELS[kind](spots.length));
  const mesh = new InstancedMesh(model, MATERIAL, spots.length);
  const place = new Object3D();
  for (const [index, spot] of spots.entries()) {
    place.position.copy(spot);
    place.rotation.z = MathUtils.degToRad(headings[index] ?? 360 * chanceAt(spot, 0));
    if (kind === "tree") {
      place.scale.setScalar(0.85 + 0.5 * chanceAt(spot, 1));
      mesh.setColorAt(index, pickAt(spot, 2, TINTS));
    }
    place.updateMatrix();
    mesh.setMatrixAt(index, place.matrix);
  }
  mesh.castShadow = true;
  mesh.receiveShadow = kind !== "tree";
  return mesh;
}

function box(colour: string, size: Triple, centre: Triple): BufferGeometry {
  return painted(colour, new BoxGeometry(...size).translate(...centre).toNonIndexed());
}

function column(colour: string, radius: number, bottom: number, top: number, sides: number) {
  const isThin = radius < 0.25; // its ends are never seen
  const shape = new CylinderGeometry(radius, radius, top - bottom, sides, 1, isThin);
  shape.rotateX(Math.PI / 2).translate(0, 0, (bottom + top) / 2);
  return painted(colour, shape.toNonIndexed());
}

function crown(colour: string, radius: number, centre: Triple, detail: number): BufferGeometry {
  return painted(colour, new IcosahedronGeometry(radius, detail).translate(...centre));
}

function painted(colour: string, shape: BufferGeometry): BufferGeometry {
  const colours = Array(shape.getAttribute("position").count).fill(new Color(colour).toArray());
  return shape.setAttribute("color", new BufferAttribute(new Float32Array(colours.flat()), 3));
}
