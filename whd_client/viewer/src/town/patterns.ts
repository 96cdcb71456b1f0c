import { MeshLambertMaterial, type MeshLambertMaterialParameters } from "three";
import { extend } from "../stage/shaders";
import patterns from "./patterns.glsl";

/** The details that patterns.glsl paints on a face, in place of textures. */
export const Pattern = {
  Plain: 0,
  Grass: 1,
  Asphalt: 2,
  Slabs: 3,
  Zebra: 4,
  Water: 5,
  Track: 6,
  Tiles: 7,
  Blank: 8,
  House: 9,
  Shops: 10,
  Hall: 11,
  Offices: 12,
} as const;

export type Pattern = (typeof Pattern)[keyof typeof Pattern];

/** The material for geometry from a `Mesher`. */
export function patterned(parameters: MeshLambertMaterialParameters = {}): MeshLambertMaterial {
  const material = new MeshLambertMaterial({
    vertexColors: true,
    flatShading: true,
    ...parameters,
  });
  const names = Object.entries(Pattern).map(([name, id]) => `#define ${name.toUpperCase()} ${id}`);
  const varyings = "varying vec2 vSpot; flat varying vec2 vPattern;";
  return extend(material, {
    vertex: {
      common: `attribute vec4 pattern; ${varyings}`,
      color_vertex: "vSpot = pattern.xy; vPattern = pattern.zw;",
    },
    fragment: {
      common: [...names, varyings, patterns].join("\n"),
      color_fragment:
        "diffuseColor.rgb = paint(diffuseColor.rgb, int(vPattern.x), vSpot, vPattern.y);",
    },
  });
}
