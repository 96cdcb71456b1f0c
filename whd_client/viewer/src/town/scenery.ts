import type { Group } from "three";
import type { Assets } from "../net/assets";
import { Signal } from "../signal";
import { dispose } from "../stage/dispose";
import type { Stage } from "../stage/stage";
import type { Notices } from "../ui/notices";
import { Imported } from "./imported";
import { Skyline } from "./skyline";
import { buildTown } from "./town";
import { readView, type TownView } from "./view";

/** The town on the stage. The old one stays until the next has come. */
export class Scenery {
  scene: string | undefined;
  view: TownView | undefined;
  skyline: Skyline | undefined;
  imported: Imported | undefined;
  /** Tells whether it is another town, and not just a new revision of the last. */
  readonly changed = new Signal<boolean>();
  #group: Group | undefined;
  #wanted: { scene: string; revision: number } | undefined;

  constructor(
    private readonly stage: Stage,
    private readonly assets: Assets,
    private readonly notices: Notices,
  ) {}

  /** Have the next `show` fetch again: after a restart, a name may stand for another town. */
  forget(): void {
    this.#wanted = undefined;
  }

  async show(scene: string, revision: number): Promise<void> {
    if (this.#wanted?.scene === scene && this.#wanted.revision === revision) return;
    const wanted = { scene, revision };
    this.#wanted = wanted;
    if (scene === this.scene) this.notices.clear("city");
    else this.notices.show("city", `Loading ${scene}…`);
    try {
      const view = await readView(await this.assets.fetch("town", scene, "view"));
      const imported = view.scenery
        ? await Imported.read(await this.assets.fetch("town", scene, "scenery"), view.scenery)
        : undefined;
      if (this.#wanted === wanted) this.#put(scene, view, imported);
    } catch (error) {
      if (this.#wanted !== wanted) return;
      this.notices.failure("city", `The town “${scene}” could not be shown.`, error);
    }
  }

  #put(scene: string, view: TownView, imported: Imported | undefined): void {
    const group = imported ?? buildTown(view);
    this.imported?.freeLooks();
    this.imported = imported;
    dispose(this.#group);
    this.stage.scene.add(group);
    const isOther = scene !== this.scene;
    [this.scene, this.view, this.#group] = [scene, view, group];
    this.skyline = new Skyline(view.buildings);
    this.notices.clear("city");
    this.changed.tell(isOther);
    this.stage.redraw();
  }
}
