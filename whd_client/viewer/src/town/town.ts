import { AlwaysDepth, Group, Mesh } from "three";
import { Layer } from "../stage/stage";
import { addBuildings } from "./buildings";
import { addLines, addRailways } from "./lines";
import { Mesher } from "./mesher";
import { patterned } from "./patterns";
import { props } from "./props";
import { addCover, addPaving } from "./surfaces";
import type { TownView } from "./view";

// All of the ground lies at z = 0. It is painted in order, since depth could not tell its layers apart.
const GROUND = patterned({ depthFunc: AlwaysDepth });
const SOLID = patterned();

/** A town as one mesh for the ground, one for all that is built on it, and one for each prop. */
export function buildTown(view: TownView): Group {
  const [ground, solids] = [new Mesher(), new Mesher()];
  addCover(ground, view.surfaces);
  addRailways(ground, view.lines);
  addPaving(ground, solids, view.surfaces);
  addLines(ground, solids, view.lines);
  addBuildings(solids, view.buildings);

  const below = new Mesh(ground.geometry(), GROUND);
  const above = new Mesh(solids.geometry(), SOLID);
  below.renderOrder = Layer.Ground;
  below.receiveShadow = above.receiveShadow = above.castShadow = true;
  return new Group().add(below, above, ...props(view.props));
}
