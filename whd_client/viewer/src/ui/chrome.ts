import type { TownView } from "../town/view";
import { byId, element } from "./dom";

const OSM_LICENCE = "https://www.openstreetmap.org/copyright";

/** The town's name, and the credit for its map. */
export function showTitle({ scene, credit }: TownView): void {
  document.title = `${scene} · townsfolk`;
  byId("town", HTMLElement).textContent = scene;
  const link = { href: OSM_LICENCE, target: "_blank", rel: "noreferrer" };
  const isOsm = credit.includes("OpenStreetMap");
  const line = isOsm ? Object.assign(element("a", "", credit), link) : credit;
  byId("credit", HTMLElement).replaceChildren(line);
}

/** The buttons that choose the camera. */
export class CameraButtons {
  readonly overview = byId("overview", HTMLButtonElement);
  readonly follow = byId("follow", HTMLButtonElement);

  constructor() {
    byId("cameras", HTMLElement).hidden = false;
  }

  /** `name` is whom the button is about, if there is anyone. */
  show(name: string | undefined, isFollowing: boolean): void {
    this.follow.hidden = name === undefined;
    this.follow.textContent = `Follow ${name ?? ""}`;
    this.follow.ariaPressed = String(isFollowing);
  }
}
